#include "np/io/csv.h"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "arrow/array/builder_binary.h"
#include "arrow/csv/options.h"
#include "arrow/csv/parser.h"
#include "arrow/util/utf8.h"
#include "np/core/file.h"
#include "np/io/numbers.h"

namespace np {
namespace {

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

// Gives Arrow's parser a few rows at a time. Arrow's table reader would lose
// the line numbers, and refuse rows of different lengths.
class RowReader {
 public:
  // `text` ends in a line break.
  RowReader(std::string_view text, char separator) : rest_(text) {
    options_.delimiter = separator;
    options_.ignore_empty_lines = false;
  }

  bool done() const { return rest_.empty() && next_ == cells_.size(); }
  // On which the next row starts.
  int64_t line() const { return line_; }
  // Of the last row, with its empty cells.
  size_t width() const { return parser_->num_cols(); }

  // The next row, without its trailing empty cells, until the next call.
  // Returns nothing at the end of the text or at a quote that is never closed.
  std::optional<std::span<const std::string_view>> Next() {
    if (next_ == cells_.size() && !Refill()) return std::nullopt;
    std::span row(&cells_[next_], parser_->num_cols());
    next_ += row.size();
    ++line_;
    for (std::string_view& cell : row) {
      line_ += CountLines(cell);
      cell = absl::StripAsciiWhitespace(cell);
    }
    while (!row.empty() && row.back().empty()) row = row.first(row.size() - 1);
    return row;
  }

 private:
  static constexpr int kMostRows = 1024;

  // The parser allocates as much as it is shown, so show it little. It takes
  // ever more rows for as long as they are equally long.
  bool Refill() {
    for (size_t window = 128 * rows_;;) {
      parser_ = std::make_shared<arrow::csv::BlockParser>(
          options_, /*num_cols=*/-1, /*first_row=*/-1, rows_);
      uint32_t size = 0;
      // A row that fills the window might be cut between CR and LF.
      while (window < rest_.size() && rest_[window - 1] == '\r') ++window;
      const bool parsed = parser_->Parse(rest_.substr(0, window), &size).ok();
      if (parsed && parser_->num_rows() > 0) {
        rest_.remove_prefix(size);
        rows_ = std::min(2 * rows_, kMostRows);
        TakeCells();
        return true;
      }
      if (!parsed && rows_ > 1) {
        rows_ = 1;
        window = 128;
      } else if (window < rest_.size()) {
        window *= 2;
      } else {
        return false;
      }
    }
  }

  void TakeCells() {
    const size_t columns = parser_->num_cols();
    cells_.resize(parser_->num_rows() * columns);
    next_ = 0;
    for (size_t column = 0; column < columns; ++column) {
      size_t cell = column;
      ARROW_UNUSED(parser_->VisitColumn(
          column, [&](const uint8_t* data, uint32_t length, bool) {
            cells_[cell] = {reinterpret_cast<const char*>(data), length};
            cell += columns;
            return arrow::Status::OK();
          }));
    }
  }

  arrow::csv::ParseOptions options_;
  std::string_view rest_;
  int64_t line_ = 1;
  int rows_ = 1;
  std::shared_ptr<arrow::csv::BlockParser> parser_;
  std::vector<std::string_view> cells_;  // In the parser, row by row.
  size_t next_ = 0;
};

// The row that names the most of the wanted columns, under any separator. One
// that names only some lets the error say which is missing. Returns a reader of
// the rows below it.
std::optional<RowReader> FindHeader(std::string_view text, const Wanted& wanted,
                                    Table& table) {
  std::optional<RowReader> below;
  std::pair<int64_t, int64_t> best = {0, 0};
  for (const char separator : kSeparators) {
    RowReader reader(text, separator);
    while (reader.line() <= kLastHeaderLine) {
      const int64_t line = reader.line();
      const auto row = reader.Next();
      if (!row) break;
      Table header;
      for (const std::string_view name : *row) {
        header.columns.push_back({std::string(name)});
      }
      const auto has = [&](const auto& name) { return header.Has(name); };
      const std::pair<int64_t, int64_t> named = {
          std::ranges::count_if(wanted.required, has),
          std::ranges::count_if(wanted.optional, has)};
      if (named > best) {
        best = named;
        table.columns = std::move(header.columns);
        table.header_line = line;
        below = reader;
      }
    }
  }
  return below;
}

// `ended` tells whether the file's last line has a line break.
absl::Status ReadRows(RowReader& reader, const Wanted& wanted, bool ended,
                      Table& table) {
  const size_t named = table.columns.size();
  std::vector<size_t> kept;
  for (size_t column = 0; column < named; ++column) {
    if (wanted.Keeps(table.columns[column].name)) kept.push_back(column);
  }
  std::vector<arrow::StringBuilder> builders(kept.size());
  while (!reader.done()) {
    const int64_t line = reader.line();
    const auto row = reader.Next();
    const auto error = [&](std::string_view cause) {
      return absl::InvalidArgumentError(
          absl::StrCat(table.source, ", line ", line, ": ", cause));
    };
    if (!row) return error("a quote is never closed");
    if (row->size() > named) {
      return error(absl::StrCat(row->size(), " cells, but the header has ",
                                named,
                                "; name every column, and put quotes around a "
                                "cell that holds the separator"));
    }
    if (row->empty()) continue;
    if (reader.done() && !ended && reader.width() < named) {
      return error("the file ends inside this row, so it may be truncated");
    }
    ABSL_RETURN_IF_ERROR(table.CheckSize(++table.rows, std::ssize(kept)));
    table.lines.push_back(line);
    for (size_t i = 0; i < kept.size(); ++i) {
      ABSL_RETURN_IF_ERROR(table.Check(
          builders[i].Append(kept[i] < row->size() ? (*row)[kept[i]] : "")));
    }
  }
  std::vector<Column> columns;
  columns.reserve(kept.size());
  for (size_t i = 0; i < kept.size(); ++i) {
    columns.push_back(
        {table.columns[kept[i]].name, builders[i].Finish().ValueOrDie()});
  }
  table.columns = std::move(columns);
  return absl::OkStatus();
}

void AppendCell(std::string_view cell, std::string& line) {
  const bool formula = !cell.empty() &&
                       absl::StrContains("=+-@\t\r", cell.front()) &&
                       !ParseFinite(cell);
  const std::string_view guard = formula ? "'" : "";
  // A spreadsheet may split at any of the separators.
  if (cell.find_first_of(",;\t|\"\r\n") == std::string_view::npos) {
    absl::StrAppend(&line, guard, cell);
  } else {
    absl::StrAppend(&line, "\"", guard,
                    absl::StrReplaceAll(cell, {{"\"", "\"\""}}), "\"");
  }
}

}  // namespace

absl::StatusOr<Table> ParseCsv(std::string text, std::string_view source,
                               const Wanted& wanted) {
  Table table = {.source = std::string(source)};
  arrow::util::InitializeUTF8();
  if (!arrow::util::ValidateUTF8(text) || text.contains('\0')) {
    return table.Error("not UTF-8 text; save it as \"CSV UTF-8\"");
  }
  // With this, only an open quote can leave the last row unfinished.
  const bool ended = text.ends_with('\n') || text.ends_with('\r');
  if (!ended) text += '\n';
  std::optional<RowReader> reader =
      FindHeader(absl::StripPrefix(text, kByteOrderMark), wanted, table);
  if (!reader) {
    return table.Error(absl::StrCat(
        "no header in the first ", kLastHeaderLine,
        " lines; expected the columns ", absl::StrJoin(wanted.required, ", "),
        ", separated by commas, semicolons, tabs or pipes"));
  }
  ABSL_RETURN_IF_ERROR(table.Require(wanted));
  ABSL_RETURN_IF_ERROR(ReadRows(*reader, wanted, ended, table));
  return table;
}

absl::StatusOr<Table> ReadCsv(const std::filesystem::path& path,
                              const Wanted& wanted) {
  ABSL_ASSIGN_OR_RETURN(std::string text, ReadFile(path, kMaxFileBytes));
  return ParseCsv(std::move(text), path.string(), wanted);
}

absl::Status WriteCsv(const Table& table, char separator,
                      const std::filesystem::path& path) {
  std::vector<Cells> columns;
  for (size_t column = 0; column < table.columns.size(); ++column) {
    ABSL_ASSIGN_OR_RETURN(Cells cells, table.Text(column));
    columns.push_back(std::move(cells));
  }
  std::ofstream file(path, std::ios::binary);
  std::string line;
  for (int64_t row = -1; row < table.rows; ++row, line.clear()) {
    for (size_t i = 0; i < columns.size(); ++i) {
      AppendCell(row < 0 ? table.columns[i].name : columns[i][row], line);
      line += i + 1 < columns.size() ? separator : '\n';
    }
    file << line;
  }
  file.close();
  return file ? absl::OkStatus() : absl::ErrnoToStatus(errno, "cannot write");
}

}  // namespace np
