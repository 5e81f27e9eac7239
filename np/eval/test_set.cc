#include "np/eval/test_set.h"

#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "np/io/task_file.h"

namespace np {
namespace {

PointList OfFirstChannel(std::vector<double> x, std::vector<double> y) {
  std::vector<int64_t> channel(y.size());
  return {std::move(x), std::move(channel), std::move(y)};
}

TestSet Draw(const Config& config, const DataSet& data, const Random& stream) {
  const Sizes& sizes = config.sizes();
  TestSet set = {.shape = data.shape(), .drawn = true};
  for (int i = 0; i < config.test_tasks(); ++i) {
    const Random random = stream.Fork(i);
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

absl::StatusOr<std::vector<NamedTask>> Read(const std::filesystem::path& path,
                                            const DataSet& data) {
  if (auto own = data.ReadTasks(path); !absl::IsUnimplemented(own.status())) {
    return own;
  }
  if (data.shape().input_dims != 1 || data.shape().channels() != 1) {
    return absl::InvalidArgumentError(
        absl::StrCat(path.string(),
                     ": a task file needs data with one input and one output"));
  }
  ABSL_ASSIGN_OR_RETURN(std::vector<TaskRows> file, ReadTaskFile(path));
  std::vector<NamedTask> tasks;
  tasks.reserve(file.size());
  for (TaskRows& rows : file) {
    tasks.push_back(
        {std::move(rows.name),
         {OfFirstChannel(std::move(rows.context_x), std::move(rows.context_y)),
          OfFirstChannel(std::move(rows.target_x), std::move(rows.target_y))}});
  }
  return tasks;
}

}  // namespace

absl::StatusOr<TestSet> MakeTestSet(const Config& config, const DataSet& all,
                                    const std::filesystem::path& file) {
  if (config.tuning() && !file.empty()) {
    return absl::InvalidArgumentError(
        "a config with `tuning` scores validation tasks, and takes no file of "
        "test tasks");
  }
  const DataSet& data = config.tuning() ? all.validation() : all;
  const Random stream =
      Random(config.seed()).Fork(config.tuning() ? "tuning" : "test");
  std::vector<NamedTask> tasks;
  if (file.empty()) {
    tasks = data.TestTasks(config.sizes().max_context(),
                           config.sizes().targets(), stream);
    if (tasks.empty()) return Draw(config, data, stream);
  } else {
    ABSL_ASSIGN_OR_RETURN(tasks, Read(file, data));
  }
  TestSet set = {.shape = data.shape()};
  for (NamedTask& task : tasks) {
    set.tasks.push_back(std::move(task.data));
    // By name, so that a task scores the same wherever it stands in a file.
    set.streams.push_back(stream.Fork(task.name));
    set.names.push_back(std::move(task.name));
  }
  return set;
}

}  // namespace np
