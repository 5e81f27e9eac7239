// Reads tasks with one input and one output from a table:
//
//   task,role,x,y
//   a,context,-0.5,1.25
//   a,target,0.25,0.75

#ifndef NP_IO_TASK_FILE_H_
#define NP_IO_TASK_FILE_H_

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "np/io/table.h"

namespace np {

struct TaskRows {
  std::string name;
  std::vector<double> context_x, context_y, target_x, target_y;
};

// Returns at least one task, each with at least one target, in order of first
// appearance. A task's rows need not be adjacent, and its name is text: 007 is
// not 7.
absl::StatusOr<std::vector<TaskRows>> ReadTaskFile(
    const std::filesystem::path& path);

// Whether each row's cell in the column "role" says "target", not "context".
absl::StatusOr<std::vector<bool>> ReadRoles(const Table& table);

}  // namespace np

#endif  // NP_IO_TASK_FILE_H_
