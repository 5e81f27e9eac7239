#ifndef NP_EVAL_TEST_SET_H_
#define NP_EVAL_TEST_SET_H_

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "np/core/data_set.h"
#include "np/core/random.h"
#include "np/eval/config.pb.h"

namespace np {

struct TestSet {
  Shape shape;
  std::vector<TaskData> tasks;
  // Neighbours of one name make one score.
  std::vector<std::string> names;
  // For the draws that scoring a task makes. All results share them.
  std::vector<Random> streams;
  // Whether the config alone determines the tasks, and no file does.
  bool drawn = false;
};

// The tasks of a file, or if there is none, the data's own, which training and
// validation never see. For `tuning` they come from its validation part.
absl::StatusOr<TestSet> MakeTestSet(const Config& config, const DataSet& all,
                                    const std::filesystem::path& file = "");

}  // namespace np

#endif  // NP_EVAL_TEST_SET_H_
