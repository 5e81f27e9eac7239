#include "np/eval/score.h"

#include <ATen/ops/full.h>
#include <ATen/ops/zeros.h>
#include <c10/core/GradMode.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "absl/strings/str_cat.h"
#include "np/core/task.h"
#include "np/train/progress.h"

namespace np {
namespace {

// The size of a batch, in tasks and in points with their padding.
constexpr int64_t kMaxTasks = 32;
constexpr int64_t kMaxPoints = 1 << 13;

// The longest start of `tasks` that makes a batch. It is never empty.
std::span<const TaskData> NextBatch(std::span<const TaskData> tasks) {
  int64_t count = 0;
  int64_t longest = 0;
  for (const TaskData& task : tasks) {
    longest = std::max(longest, task.context.size() + task.targets.size());
    if (count == kMaxTasks || (count > 0 && (count + 1) * longest > kMaxPoints))
      break;
    ++count;
  }
  return tasks.first(count);
}

std::vector<double> ToVector(const at::Tensor& tensor) {
  const at::Tensor dense = tensor.contiguous();
  const double* values = dense.const_data_ptr<double>();
  return {values, values + dense.numel()};
}

}  // namespace

absl::StatusOr<std::vector<TaskScore>> Score(std::string_view name,
                                             const Model& model,
                                             const Deployment& deployment,
                                             const TestSet& test_set) {
  Progress progress(absl::StrCat("Scoring ", name), std::ssize(test_set.tasks));
  std::vector<TaskScore> scores;
  while (scores.size() < test_set.tasks.size()) {
    const size_t first = scores.size();
    const std::span<const TaskData> tasks =
        NextBatch(std::span(test_set.tasks).subspan(first));
    const std::vector<double> joint = ToVector(deployment.LogLikelihood(
        model, Batch(tasks, test_set.shape.input_dims),
        Streams(test_set.streams).subspan(first, tasks.size())));
    for (size_t b = 0; b < tasks.size(); ++b) {
      if (!std::isfinite(joint[b])) {
        return absl::OutOfRangeError(
            absl::StrCat(name, " gives the task \"", test_set.names[first + b],
                         "\" a log-likelihood of ", joint[b]));
      }
      scores.push_back({tasks[b].context.size() / test_set.shape.channels(),
                        joint[b] / tasks[b].targets.size()});
    }
    progress.Update(std::ssize(scores));
  }
  return scores;
}

ChainPicture DrawChain(const Denoiser& denoiser, const TestSet& test_set) {
  const c10::NoGradGuard no_gradients;
  const auto data = std::ranges::min_element(
      test_set.tasks, {},
      [](const TaskData& task) { return std::abs(task.context.size() - 2); });
  const Random random =
      test_set.streams[data - test_set.tasks.begin()].Fork("picture");
  const Task task = Batch({&*data, 1}, 1);
  const Points targets = task.targets.Reorder(
      task.targets.inputs.x.squeeze(2).argsort(int64_t{1}));

  ChainPicture picture = {
      .context = {data->context.x, data->context.y},
      .targets = {ToVector(targets.inputs.x), ToVector(targets.y)}};
  const at::Tensor chain =
      at::zeros({1, denoiser.levels(), targets.inputs.size()}, at::kDouble);
  for (int level = denoiser.levels() - 1; level >= 0; --level) {
    const auto prediction =
        denoiser.PredictLevel(task.context, {targets.inputs, chain},
                              targets.inputs, at::full({1}, level, at::kLong));
    const at::Tensor sample =
        prediction->Sample(ForkEach({&random, 1}, level, 1));
    chain.narrow(1, level, 1).copy_(sample);
    picture.layers.push_back({.level = level,
                              .mean = ToVector(prediction->Mean()),
                              .lower = ToVector(prediction->Quantile(0.025)),
                              .upper = ToVector(prediction->Quantile(0.975)),
                              .sample = ToVector(sample)});
  }
  return picture;
}

}  // namespace np
