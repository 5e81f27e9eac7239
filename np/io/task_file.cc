#include "np/io/task_file.h"

#include <cstddef>
#include <filesystem>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "np/io/csv.h"
#include "np/io/numbers.h"
#include "np/io/table.h"

namespace np {

absl::StatusOr<std::vector<TaskRows>> ReadTaskFile(
    const std::filesystem::path& path) {
  ABSL_ASSIGN_OR_RETURN(const Table table,
                        ReadCsv(path, {"task", "role", "x", "y"}));
  if (table.rows.empty()) {
    return table.RowError(table.header, "no tasks below the header");
  }
  ABSL_ASSIGN_OR_RETURN(const size_t task_column, table.FindColumn("task"));
  ABSL_ASSIGN_OR_RETURN(const size_t role_column, table.FindColumn("role"));
  ABSL_ASSIGN_OR_RETURN(const size_t x_column, table.FindColumn("x"));
  ABSL_ASSIGN_OR_RETURN(const size_t y_column, table.FindColumn("y"));
  ABSL_ASSIGN_OR_RETURN(const auto numbers,
                        ParseNumbers(table, {x_column, y_column}));
  const std::vector<double>& x = numbers[0];
  const std::vector<double>& y = numbers[1];

  std::vector<TaskRows> tasks;
  std::vector<const Row*> first_rows;
  absl::flat_hash_map<std::string_view, size_t> index_by_name;
  for (size_t i = 0; i < table.rows.size(); ++i) {
    const Row& row = table.rows[i];
    const std::string_view name = row.cell(task_column);
    if (name.empty()) {
      return table.CellError(row, task_column, "empty; expected a task's name");
    }
    const auto [entry, is_new] = index_by_name.try_emplace(name, tasks.size());
    if (is_new) {
      tasks.emplace_back().name = name;
      first_rows.push_back(&row);
    }
    TaskRows& task = tasks[entry->second];
    const std::string_view role = row.cell(role_column);
    if (absl::EqualsIgnoreCase(role, "context")) {
      task.context_x.push_back(x[i]);
      task.context_y.push_back(y[i]);
    } else if (absl::EqualsIgnoreCase(role, "target")) {
      task.target_x.push_back(x[i]);
      task.target_y.push_back(y[i]);
    } else {
      return table.CellError(
          row, role_column,
          absl::StrCat(Quoted(role), " is neither 'context' nor 'target'"));
    }
  }

  for (size_t i = 0; i < tasks.size(); ++i) {
    if (tasks[i].target_x.empty()) {
      return table.CellError(
          *first_rows[i], task_column,
          absl::StrCat("task ", Quoted(tasks[i].name), " has no target row"));
    }
  }
  return tasks;
}

}  // namespace np
