#include "np/eval/score.h"

#include <ATen/ops/full.h>
#include <ATen/ops/linspace.h>
#include <ATen/ops/zeros.h>
#include <c10/core/GradMode.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "np/core/parallel.h"
#include "np/core/task.h"
#include "np/train/progress.h"

namespace np {
namespace {

// The size of a batch, in tasks and in points with their padding.
constexpr int64_t kMaxTasks = 32;
constexpr int64_t kMaxPoints = 1 << 13;

// Inputs for the curves of a picture.
constexpr int64_t kGridSize = 400;

// The longest start of `tasks` that makes a batch. It is never empty.
std::span<const TaskData> NextBatch(std::span<const TaskData> tasks) {
  int64_t count = 0;
  int64_t longest = 0;
  for (const TaskData& task : tasks) {
    longest = std::max(longest, task.context.size() + task.targets.size());
    if (count == kMaxTasks ||
        (count > 0 && (count + 1) * longest > kMaxPoints)) {
      break;
    }
    ++count;
  }
  return tasks.first(count);
}

std::vector<double> ToVector(const at::Tensor& tensor) {
  const at::Tensor dense = tensor.contiguous();
  const double* values = dense.const_data_ptr<double>();
  return {values, values + dense.numel()};
}

ChainPicture DrawChain(const Denoiser& denoiser, const TaskData& data,
                       Random random) {
  const c10::NoGradGuard no_gradients;
  const Task task = Batch({&data, 1}, 1);
  const auto [lowest, highest] = std::ranges::minmax(data.targets.x);
  const Inputs grid = {
      at::linspace(lowest, highest, kGridSize, at::kDouble).view({1, -1, 1}),
      at::zeros({1, kGridSize}, at::kLong)};
  ChainPicture picture = {.context = {data.context.x, data.context.y},
                          .targets = {data.targets.x, data.targets.y},
                          .grid = ToVector(grid.x)};
  const Chains chain = {
      task.targets.inputs,
      at::zeros({1, denoiser.levels(), data.targets.size()}, at::kDouble)};
  for (int level = denoiser.levels() - 1; level >= 0; --level) {
    const auto predict = [&](const Inputs& inputs) {
      return denoiser.PredictLevel(task.context, chain, inputs,
                                   at::full({1}, level, at::kLong));
    };
    const at::Tensor sample =
        predict(chain.inputs)->Sample(ForkEach({&random, 1}, level, 1));
    chain.values.narrow(1, level, 1).copy_(sample);
    const auto curve = predict(grid);
    picture.layers.push_back({.level = level,
                              .mean = ToVector(curve->Mean()),
                              .lower = ToVector(curve->Quantile(0.025)),
                              .upper = ToVector(curve->Quantile(0.975)),
                              .sample = ToVector(sample)});
  }
  return picture;
}

}  // namespace

absl::Status TryTasks(std::string_view name, const Model& model,
                      const TestSet& test_set, size_t first, size_t end) {
  const c10::NoGradGuard no_gradients;
  for (size_t i = first; i < end; ++i) {
    const Task task = Batch({&test_set.tasks[i], 1}, test_set.shape.input_dims);
    const auto predict = [&] {
      if (const Denoiser* denoiser = model.denoiser()) {
        denoiser->PredictLevel(
            task.context,
            denoiser->AddNoise(task.targets, {&test_set.streams[i], 1}),
            task.targets.inputs, at::zeros({1}, at::kLong));
      } else if (model.capabilities().exact_density) {
        model.Predict(task.context, task.targets.inputs);
      }
      return absl::OkStatus();
    };
    ABSL_RETURN_IF_ERROR(CatchErrors(predict)).SetPrepend()
        << name << " cannot predict the task \"" << test_set.names[i] << "\": ";
  }
  return absl::OkStatus();
}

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
    std::vector<double> joint;
    absl::Status status = CatchErrors([&] {
      joint = ToVector(deployment.LogLikelihood(
          model, Batch(tasks, test_set.shape.input_dims),
          Streams(test_set.streams).subspan(first, tasks.size())));
      return absl::OkStatus();
    });
    if (!status.ok()) {
      ABSL_RETURN_IF_ERROR(
          TryTasks(name, model, test_set, first, first + tasks.size()));
      return status;
    }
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

std::vector<ChainPicture> DrawChains(std::string_view name,
                                     const Denoiser& denoiser,
                                     const TestSet& test_set) {
  std::vector<int64_t> sizes;
  sizes.reserve(test_set.tasks.size());
  for (const TaskData& task : test_set.tasks) {
    sizes.push_back(task.context.size());
  }
  std::vector<int64_t> sorted = sizes;
  std::ranges::sort(sorted);
  std::set<size_t> chosen;
  for (const int64_t wanted : {int64_t{2}, sorted[sorted.size() / 2]}) {
    const auto distance = [wanted](int64_t size) {
      return std::abs(size - wanted);
    };
    chosen.insert(std::ranges::min_element(sizes, {}, distance) -
                  sizes.begin());
  }
  std::vector<ChainPicture> pictures;
  for (const size_t i : chosen) {
    if (test_set.tasks[i].targets.size() > kMaxPoints) continue;
    pictures.push_back(DrawChain(denoiser, test_set.tasks[i],
                                 test_set.streams[i].Fork("picture")));
    pictures.back().result_name = name;
  }
  return pictures;
}

}  // namespace np
