#include "np/io/csv.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "arrow/csv/options.h"
#include "arrow/csv/parser.h"
#include "arrow/status.h"
#include "arrow/util/utf8.h"
#include "np/core/file.h"
#include "np/io/table.h"

namespace np {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kSeparators = ",;\t|";
constexpr int64_t kLastHeaderLine = 100;

// A line ends in LF, CR LF or CR.
int64_t CountLines(std::string_view text) {
  int64_t lines = 0;
  char previous = '\0';
  for (const char c : text) {
    if (c == '\r' || (c == '\n' && previous != '\r')) ++lines;
    previous = c;
  }
  return lines;
}

// Gives Arrow's parser one row at a time. Arrow's table reader would lose the
// line numbers, and refuse rows of different lengths.
class RowReader {
 public:
  // `text` ends in a line break.
  RowReader(std::string_view text, char separator) : rest_(text) {
    options_.delimiter = separator;
    options_.ignore_empty_lines = false;
  }

  bool done() const { return rest_.empty(); }
  int64_t line() const { return line_; }

  // The next row, without its trailing empty cells. Returns nothing at the end
  // of the text or at a quote that is never closed.
  std::optional<Row> Next() {
    // The parser allocates as much as it is shown, so show it little.
    for (size_t window = 256;; window *= 2) {
      arrow::csv::BlockParser parser(options_, /*num_cols=*/-1,
                                     /*first_row=*/-1, /*max_num_rows=*/1);
      uint32_t size = 0;
      const bool parsed = parser.Parse(rest_.substr(0, window), &size).ok();
      // A row that fills the window may have been cut between CR and LF.
      if (parsed && parser.num_rows() == 1 && size < window) {
        return Take(parser, size);
      }
      if (window > rest_.size()) return std::nullopt;
    }
  }

 private:
  Row Take(const arrow::csv::BlockParser& parser, size_t size) {
    Row row = {.line = line_};
    row.cells.reserve(parser.num_cols());
    const auto add_cell = [&row](const uint8_t* data, uint32_t length, bool) {
      row.cells.emplace_back(absl::StripAsciiWhitespace(
          std::string_view(reinterpret_cast<const char*>(data), length)));
      return arrow::Status::OK();
    };
    ARROW_UNUSED(parser.VisitLastRow(add_cell));
    while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
    line_ += CountLines(rest_.substr(0, size));
    rest_.remove_prefix(size);
    return row;
  }

  arrow::csv::ParseOptions options_;
  std::string_view rest_;
  int64_t line_ = 1;
};

struct Header {
  Row row;
  RowReader rows_below;
};

// The row that names the most of `columns`, under any separator. One that
// names only some lets the error say which is missing.
std::optional<Header> FindHeader(std::string_view text,
                                 absl::Span<const std::string_view> columns) {
  std::optional<Header> best;
  int64_t most_named = 0;
  for (const char separator : kSeparators) {
    RowReader reader(text, separator);
    while (reader.line() <= kLastHeaderLine) {
      std::optional<Row> row = reader.Next();
      if (!row) break;
      const int64_t named = std::ranges::count_if(columns, [&](auto name) {
        return std::ranges::any_of(row->cells, [name](std::string_view cell) {
          return absl::EqualsIgnoreCase(cell, name);
        });
      });
      if (named > most_named) {
        most_named = named;
        best = Header{*std::move(row), reader};
      }
    }
  }
  return best;
}

absl::Status ReadRows(RowReader& reader, Table& table) {
  while (!reader.done()) {
    std::optional<Row> row = reader.Next();
    if (!row) {
      return table.RowError({.line = reader.line()}, "a quote is never closed");
    }
    if (row->cells.size() > table.header.cells.size()) {
      return table.RowError(
          *row, absl::StrCat(row->cells.size(), " cells, but the header has ",
                             table.header.cells.size(),
                             "; name every column, and put quotes around a "
                             "cell that holds the separator"));
    }
    if (!row->cells.empty()) table.rows.push_back(*std::move(row));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Table> ParseCsv(std::string text, std::string_view source,
                               absl::Span<const std::string_view> columns) {
  arrow::util::InitializeUTF8();
  if (!arrow::util::ValidateUTF8(text) || absl::StrContains(text, '\0')) {
    return absl::InvalidArgumentError(
        absl::StrCat(source, ": not UTF-8 text; save it as \"CSV UTF-8\""));
  }
  // With this, only an open quote can leave the last row unfinished.
  text += '\n';
  std::optional<Header> header =
      FindHeader(absl::StripPrefix(text, kByteOrderMark), columns);
  if (!header) {
    return absl::InvalidArgumentError(absl::StrCat(
        source, ": no header in the first ", kLastHeaderLine,
        " lines; expected the columns ", absl::StrJoin(columns, ", "),
        ", separated by commas, semicolons, tabs or pipes"));
  }
  Table table = {.source = std::string(source),
                 .header = std::move(header->row)};
  for (const std::string_view name : columns) {
    ABSL_RETURN_IF_ERROR(table.FindColumn(name).status());
  }
  ABSL_RETURN_IF_ERROR(ReadRows(header->rows_below, table));
  return table;
}

absl::StatusOr<Table> ReadCsv(const std::filesystem::path& path,
                              absl::Span<const std::string_view> columns) {
  ABSL_ASSIGN_OR_RETURN(std::string text, ReadFile(path, kMaxCsvBytes));
  return ParseCsv(std::move(text), path.string(), columns);
}

}  // namespace np
