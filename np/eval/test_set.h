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
  std::vector<std::string> names;
  // For the draws that scoring a task makes. All results share them.
  std::vector<Random> streams;
};

// From the test stream, which training and validation never see.
TestSet DrawTestSet(const Config& config, const DataSet& data);

// From a CSV file, for data with one input and one output.
absl::StatusOr<TestSet> ReadTestSet(const std::filesystem::path& path,
                                    const Config& config, const Shape& shape);

}  // namespace np

#endif  // NP_EVAL_TEST_SET_H_
