#include "np/eval/test_set.h"

#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "np/io/task_file.h"

namespace np {
namespace {

Random TestStream(const Config& config) {
  return Random(config.seed()).Fork("test");
}

PointList OfFirstChannel(std::vector<double> x, std::vector<double> y) {
  std::vector<int64_t> channel(y.size());
  return {std::move(x), std::move(channel), std::move(y)};
}

}  // namespace

TestSet DrawTestSet(const Config& config, const DataSet& data) {
  const Sizes& sizes = config.sizes();
  TestSet set = {.shape = data.shape()};
  for (int i = 0; i < config.test_tasks(); ++i) {
    const Random random = TestStream(config).Fork(i);
    const int context_size =
        sizes.min_context() +
        i % (sizes.max_context() - sizes.min_context() + 1);
    set.tasks.push_back(
        data.Draw(context_size, sizes.targets(), random.Fork("data")));
    set.names.push_back(absl::StrCat(i));
    set.streams.push_back(random.Fork("score"));
  }
  return set;
}

absl::StatusOr<TestSet> ReadTestSet(const std::filesystem::path& path,
                                    const Config& config, const Shape& shape) {
  if (shape.input_dims != 1 || shape.channels() != 1) {
    return absl::InvalidArgumentError(
        absl::StrCat(path.string(),
                     ": a task file needs data with one input and one output"));
  }
  ABSL_ASSIGN_OR_RETURN(std::vector<TaskRows> tasks, ReadTaskFile(path));
  TestSet set = {.shape = shape};
  for (TaskRows& rows : tasks) {
    set.tasks.push_back(
        {OfFirstChannel(std::move(rows.context_x), std::move(rows.context_y)),
         OfFirstChannel(std::move(rows.target_x), std::move(rows.target_y))});
    // By name, so that a task scores the same wherever it stands in the file.
    set.streams.push_back(TestStream(config).Fork(rows.name));
    set.names.push_back(std::move(rows.name));
  }
  return set;
}

}  // namespace np
