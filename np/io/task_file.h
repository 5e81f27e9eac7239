// Reads tasks with one input and one output from a CSV file:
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

namespace np {

struct TaskRows {
  std::string name;
  std::vector<double> context_x, context_y, target_x, target_y;
};

// Returns at least one task, each with at least one target, in order of first
// appearance. A task's rows need not be adjacent, and its name is text: 007 is
// not 7. Takes the forms and the size that csv.h and numbers.h describe.
absl::StatusOr<std::vector<TaskRows>> ReadTaskFile(
    const std::filesystem::path& path);

}  // namespace np

#endif  // NP_IO_TASK_FILE_H_
