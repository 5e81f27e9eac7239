#include "np/eval/config_file.h"

#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "google/protobuf/io/tokenizer.h"
#include "np/core/file.h"

namespace np {
namespace {

using google::protobuf::TextFormat;

constexpr size_t kMaxConfigBytes = 1 << 20;
constexpr int kMaxNesting = 32;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// Protobuf's message for an unknown field or plugin quotes the type that lacks
// it. This lists what that type has.
std::string NameHint(std::string_view message) {
  for (const std::string_view quoted : absl::StrSplit(message, '"')) {
    const auto* type =
        Config::descriptor()->file()->pool()->FindMessageTypeByName(quoted);
    if (type != nullptr) {
      return absl::StrCat(" Valid names: ", ValidNames(*type));
    }
  }
  return "";
}

class FirstError : public google::protobuf::io::ErrorCollector {
 public:
  void RecordError(int line, int /*column*/,
                   std::string_view message) override {
    if (text_.empty()) {
      text_ = absl::StrCat(line + 1, ": ", message, NameHint(message));
    }
  }

  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

absl::StatusOr<Config> ParseText(std::string_view name, std::string_view text,
                                 TextFormat::ParseInfoTree* lines) {
  FirstError error;
  TextFormat::Parser parser;
  parser.RecordErrorsTo(&error);
  parser.WriteLocationsTo(lines);
  parser.SetRecursionLimit(kMaxNesting);
  Config config;
  if (parser.ParseFromString(absl::StripPrefix(text, kByteOrderMark),
                             &config)) {
    return config;
  }
  return absl::InvalidArgumentError(absl::StrCat(name, ":", error.text()));
}

}  // namespace

absl::StatusOr<ConfigFile> ConfigFile::Read(const std::filesystem::path& path,
                                            std::string_view change) {
  ABSL_ASSIGN_OR_RETURN(const std::string text,
                        ReadFile(path, kMaxConfigBytes));
  return Parse(path.string(), text, change);
}

absl::StatusOr<ConfigFile> ConfigFile::Parse(std::string name,
                                             std::string_view text,
                                             std::string_view change) {
  ConfigFile file;
  file.name_ = std::move(name);
  file.lines_ = std::make_unique<TextFormat::ParseInfoTree>();
  ABSL_ASSIGN_OR_RETURN(file.config_,
                        ParseText(file.name_, text, file.lines_.get()));
  FieldPath where;
  if (const absl::Status fault = Validate(file.config_, where); !fault.ok()) {
    return file.Locate(fault, where);
  }
  if (change.empty()) return file;

  ABSL_ASSIGN_OR_RETURN(const Config changes,
                        ParseText("--override", change, nullptr));
  Override(changes, file.config_);
  file.overridden_ = true;
  if (const absl::Status fault = Validate(file.config_, where); !fault.ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat("--override: ", fault.message()));
  }
  return file;
}

absl::Status ConfigFile::Locate(const absl::Status& fault,
                                const FieldPath& where) const {
  if (fault.ok()) return fault;
  int line = 0;
  const TextFormat::ParseInfoTree* lines = lines_.get();
  for (const auto [field, index] : where) {
    if (lines == nullptr) break;
    const auto location = index < 0 ? lines->GetFieldLocation(field)
                                    : lines->GetFieldLocation(field, index);
    if (!location.ok()) break;
    line = location->full.start.line;
    lines = lines->GetTreeForNested(field, index);
  }
  return {fault.code(), absl::StrCat(name_, ":", line + 1,
                                     overridden_ ? " with --override" : "",
                                     ": ", fault.message())};
}

}  // namespace np
