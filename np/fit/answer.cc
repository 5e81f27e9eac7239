#include "np/fit/answer.h"

#include <algorithm>
#include <ranges>
#include <string>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "np/data/table/records.h"
#include "np/io/numbers.h"
#include "np/io/table_file.h"

namespace np {
namespace {

absl::Status RetypeNumbers(const TableData& columns, Table& table) {
  std::vector<std::string> names = ChannelNames(columns);
  for (int d = 0; d < columns.input_size(); ++d) {
    if (!columns.survey().input(d).time()) names.push_back(columns.input(d));
  }
  std::vector<size_t> numeric;
  for (const std::string& name : names) {
    if (table.Has(name)) numeric.push_back(*table.FindColumn(name));
  }
  ABSL_ASSIGN_OR_RETURN(const auto numbers, ParseNumbers(table, numeric));
  for (size_t i = 0; i < numeric.size(); ++i) {
    Column& column = table.columns[numeric[i]];
    column = Column::Of(column.name, numbers[i]);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status WriteAnswer(Table table, std::vector<Column> added,
                         const TableData& columns,
                         const std::filesystem::path& path) {
  for (const Column& column : added) {
    if (!table.Has(column.name)) continue;
    return table.HeaderError(absl::StrCat("it already has a column ",
                                          Quoted(column.name),
                                          ", which the output needs"));
  }
  if (IsTextFile(table.source) && !IsTextFile(path)) {
    ABSL_RETURN_IF_ERROR(RetypeNumbers(columns, table));
  }
  table.columns.append_range(added | std::views::as_rvalue);
  return WriteTable(table, path);
}

}  // namespace np
