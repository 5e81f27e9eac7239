#include "np/io/task_file.h"

#include <algorithm>
#include <cmath>

#include "absl/status/status_macros.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "np/io/keys.h"
#include "np/io/numbers.h"
#include "np/io/table_file.h"

namespace np {

absl::StatusOr<std::vector<bool>> ReadRoles(const Table& table) {
  if (table.rows == 0) return table.HeaderError("no tasks below the header");
  ABSL_ASSIGN_OR_RETURN(const size_t column, table.FindColumn("role"));
  ABSL_ASSIGN_OR_RETURN(const Cells roles, table.Text(column));
  std::vector<bool> is_target(table.rows);
  for (int64_t row = 0; row < table.rows; ++row) {
    is_target[row] = absl::EqualsIgnoreCase(roles[row], "target");
    if (is_target[row] || absl::EqualsIgnoreCase(roles[row], "context")) {
      continue;
    }
    return table.CellError(
        row, column,
        absl::StrCat(Quoted(roles[row]), " is neither 'context' nor 'target'"));
  }
  return is_target;
}

absl::StatusOr<std::vector<TaskRows>> ReadTaskFile(
    const std::filesystem::path& path) {
  ABSL_ASSIGN_OR_RETURN(const Table table,
                        ReadTable(path, {{"task", "role", "x", "y"}}));
  ABSL_ASSIGN_OR_RETURN(const std::vector<bool> is_target, ReadRoles(table));
  ABSL_ASSIGN_OR_RETURN(const Keys keys,
                        Keys::Read(table, {{std::string("task")}}));
  const size_t columns[] = {*table.FindColumn("x"), *table.FindColumn("y")};
  ABSL_ASSIGN_OR_RETURN(const auto numbers, ParseNumbers(table, columns));

  std::vector<TaskRows> tasks(keys.names.size());
  for (int64_t row = 0; row < table.rows; ++row) {
    for (const int i : {0, 1}) {
      if (!std::isnan(numbers[i][row])) continue;
      return table.CellError(row, columns[i], "empty; expected a number");
    }
    TaskRows& task = tasks[keys.of_row[row]];
    (is_target[row] ? task.target_x : task.context_x)
        .push_back(numbers[0][row]);
    (is_target[row] ? task.target_y : task.context_y)
        .push_back(numbers[1][row]);
  }
  for (size_t i = 0; i < tasks.size(); ++i) {
    tasks[i].name = keys.names[i];
    if (!tasks[i].target_x.empty()) continue;
    return table.CellError(
        std::ranges::find(keys.of_row, i) - keys.of_row.begin(),
        *table.FindColumn("task"),
        absl::StrCat("task ", Quoted(keys.texts[i]), " has no target row"));
  }
  return tasks;
}

}  // namespace np
