#include "np/eval/check.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "google/protobuf/text_format.h"
#include "np/core/file.h"
#include "np/eval/config_file.h"
#include "np/eval/report/summary.h"
#include "np/eval/report/table.h"

namespace np {
namespace {

using google::protobuf::TextFormat;

bool Meets(double score, const Expected& expected) {
  const double change = score - expected.log_likelihood();
  return expected.floor() ? change >= 0
                          : std::abs(change) <= expected.tolerance();
}

std::optional<double> ScoreOf(const std::string& name,
                              const Evaluation& evaluation) {
  const auto result =
      std::ranges::find(evaluation.results, name, &Result::name);
  if (result == evaluation.results.end()) return std::nullopt;
  return Summarize(*result).log_likelihood;
}

bool Expects(const Config& config, const std::string& name) {
  return std::ranges::contains(config.expected(), name, &Expected::name);
}

// Edits a config's text at the places where its fields were parsed.
class Editor {
 public:
  explicit Editor(std::string_view text) : text_(text) {
    starts_.push_back(text.starts_with(kByteOrderMark) ? kByteOrderMark.size()
                                                       : 0);
    for (size_t i = 0; i < text.size(); ++i) {
      if (text[i] == '\n') starts_.push_back(i + 1);
    }
  }

  // Edits come in the order of the text. A line that is left empty goes.
  void Replace(TextFormat::ParseLocationRange range, std::string_view with) {
    const size_t start = Offset(range.start);
    absl::StrAppend(&edited_, text_.substr(done_, start - done_), with);
    done_ = Offset(range.end);
    if (with.empty() && range.start.column == 0 &&
        text_.substr(done_).starts_with(line_end())) {
      done_ += line_end().size();
    }
  }

  void AppendLine(std::string_view line) {
    if (appended_.empty() && !text_.ends_with('\n')) appended_ = line_end();
    absl::StrAppend(&appended_, line, line_end());
  }

  std::string Result() const {
    return absl::StrCat(edited_, text_.substr(done_), appended_);
  }

 private:
  std::string_view line_end() const {
    return text_.contains("\r\n") ? "\r\n" : "\n";
  }

  // Protobuf's columns have tab stops of 8.
  size_t Offset(TextFormat::ParseLocation place) const {
    size_t offset = starts_[place.line];
    for (int column = 0; column < place.column; ++offset) {
      column += text_[offset] == '\t' ? 8 - column % 8 : 1;
    }
    return offset;
  }

  std::string_view text_;
  std::vector<size_t> starts_;
  size_t done_ = 0;
  std::string edited_;
  std::string appended_;
};

// Rounded well within the tolerance.
std::string ScoreField(double score, double tolerance) {
  const int digits =
      std::clamp(std::ceil(1 - std::log10(tolerance)), 3.0, 17.0);
  return absl::StrFormat("log_likelihood: %.*f", digits, score);
}

// Keeps a link a link, and the file's permissions.
absl::Status Rewrite(const std::filesystem::path& path, std::string_view text) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::path file = fs::canonical(path, error);
  const fs::perms permissions = fs::status(file, error).permissions();
  if ((permissions & fs::perms::owner_write) == fs::perms::none) {
    return absl::PermissionDeniedError(
        absl::StrCat(path.string(), " is read-only"));
  }
  ABSL_RETURN_IF_ERROR(WriteFileAtomically(file, text));
  fs::permissions(file, permissions, error);
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckExpected(const Config& config, const Evaluation& evaluation,
                           bool complete) {
  std::vector<TableColumn> table = {{false, {"name"}},
                                    {true, {"expected"}},
                                    {true, {"now"}},
                                    {true, {"change"}},
                                    {true, {"tolerance"}}};
  const auto add = [&table](const std::vector<std::string>& row) {
    for (size_t i = 0; i < row.size(); ++i) table[i].cells.push_back(row[i]);
  };
  for (const Expected& expected : config.expected()) {
    const std::optional<double> score = ScoreOf(expected.name(), evaluation);
    if (score ? Meets(*score, expected) : !complete) continue;
    add({expected.name(), FormatScore(expected.log_likelihood()),
         score ? FormatScore(*score) : "none",
         score ? FormatScore(*score - expected.log_likelihood()) : "-",
         expected.floor() ? "floor" : absl::StrCat(expected.tolerance())});
  }
  for (const Result& result : evaluation.results) {
    if (Expects(config, result.name)) continue;
    add({result.name, "none", FormatScore(Summarize(result).log_likelihood),
         "-", "-"});
  }
  if (table[0].cells.size() == 1) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      "these scores are not as expected:\n\n", AlignColumns(table),
      "\n--update_expected accepts the new scores, but moves no floor."));
}

absl::Status UpdateExpected(const std::filesystem::path& path,
                            const Evaluation& evaluation, bool complete) {
  ABSL_ASSIGN_OR_RETURN(const ConfigText file, ConfigText::Read(path));
  const auto* list = Config::descriptor()->FindFieldByName("expected");
  const auto* number =
      Expected::descriptor()->FindFieldByName("log_likelihood");
  Editor editor(file.text);
  for (int i = 0; i < file.config.expected_size(); ++i) {
    const Expected& expected = file.config.expected(i);
    const std::optional<double> score = ScoreOf(expected.name(), evaluation);
    if (expected.floor() || (!score && !complete)) continue;
    ABSL_ASSIGN_OR_RETURN(
        const auto place,
        score ? file.lines->GetTreeForNested(list, i)->GetFieldLocation(number)
              : file.lines->GetFieldLocation(list, i));
    editor.Replace(place.full,
                   score ? ScoreField(*score, expected.tolerance()) : "");
  }
  for (const Result& result : evaluation.results) {
    if (Expects(file.config, result.name)) continue;
    editor.AppendLine(absl::StrCat(
        "expected { name: \"", absl::Utf8SafeCEscape(result.name), "\" ",
        ScoreField(Summarize(result).log_likelihood, Expected().tolerance()),
        " }"));
  }
  const std::string text = editor.Result();
  const auto edited = ConfigText::Parse("", text);
  if (!edited.ok() ||
      !std::ranges::all_of(evaluation.results, [&](const Result& result) {
        return Expects(edited->config, result.name);
      })) {
    return absl::InvalidArgumentError(absl::StrCat(
        path.string(),
        ": to be updated, expected scores cannot be a list in brackets"));
  }
  return Rewrite(path, text);
}

}  // namespace np
