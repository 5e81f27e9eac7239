#ifndef NP_FIT_QUERY_H_
#define NP_FIT_QUERY_H_

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "np/data/table/records.h"
#include "np/fit/fitted_model.h"
#include "np/io/table.h"

namespace np {

// The tasks that a table of targets asks about, with their contexts.
struct Query {
  // Without a file of context, it is empty.
  static absl::StatusOr<Query> Read(const FittedModel& fitted,
                                    const std::filesystem::path& context,
                                    const std::filesystem::path& targets);

  // With all of the file's columns.
  Table table;
  Records records;
  // Each task's rows of the table. Every output of each is a target, of value
  // 0.
  std::vector<std::vector<int64_t>> rows;
  std::vector<TaskData> tasks;
  // What is allowed, but may be a mistake.
  std::vector<std::string> warnings;
};

}  // namespace np

#endif  // NP_FIT_QUERY_H_
