#include "np/eval/pictures.h"

#include <ATen/ops/full.h>
#include <ATen/ops/linspace.h>
#include <ATen/ops/zeros.h>
#include <c10/core/GradMode.h>

#include <algorithm>
#include <set>

#include "np/core/task.h"

namespace np {
namespace {

// Inputs for a curve.
constexpr int64_t kGridSize = 400;
// Larger tasks are not drawn.
constexpr int64_t kMaxTargets = 1 << 13;

Curve CurveOf(const Inputs& inputs, const at::Tensor& y) {
  return {ToVector(inputs.x), ToVector(y)};
}

ChainPicture DrawChain(const Model& model, const TaskData& data,
                       Random random) {
  const c10::NoGradGuard no_gradients;
  const Denoiser& denoiser = *model.denoiser();
  Task task = Batch({&data, 1}, 1);
  task.targets =
      task.targets.Reorder(task.targets.inputs.x.squeeze(2).argsort());
  const auto [lowest, highest] = std::ranges::minmax(data.targets.x);
  // Other layers predict only where their levels lie.
  const Inputs grid =
      model.capabilities().consistent
          ? Inputs{at::linspace(lowest, highest, kGridSize, at::kDouble)
                       .view({1, -1, 1}),
                   at::zeros({1, kGridSize}, at::kLong)}
          : task.targets.inputs;
  ChainPicture picture = {.context = {data.context.x, data.context.y},
                          .targets = {data.targets.x, data.targets.y},
                          .grid = ToVector(grid.x)};
  const Inputs noisy = denoiser.NoisyInputs(task.targets.inputs, {&random, 1});
  const Chains chain = {
      noisy, at::zeros({1, denoiser.levels(), noisy.size()}, at::kDouble)};
  for (int level = denoiser.levels() - 1; level >= 0; --level) {
    const auto predict = [&](const Inputs& inputs) {
      return denoiser.PredictLevel(task.context, chain, inputs,
                                   at::full({1}, level, at::kLong));
    };
    const Inputs& inputs = level == 0 ? task.targets.inputs : noisy;
    const at::Tensor sample =
        predict(inputs)->Sample(ForkEach({&random, 1}, level, 1));
    if (level > 0) chain.values.narrow(1, level, 1).copy_(sample);
    const auto curve = predict(grid);
    picture.layers.push_back({.level = level,
                              .mean = ToVector(curve->Mean()),
                              .lower = ToVector(curve->Quantile(0.025)),
                              .upper = ToVector(curve->Quantile(0.975)),
                              .sample = CurveOf(inputs, sample)});
  }
  return picture;
}

}  // namespace

std::vector<ChainPicture> DrawChains(std::string_view name, const Model& model,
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
    if (test_set.tasks[i].targets.size() > kMaxTargets) continue;
    pictures.push_back(DrawChain(model, test_set.tasks[i],
                                 test_set.streams[i].Fork("picture")));
    pictures.back().result_name = name;
  }
  return pictures;
}

TaskPicture DrawNoisedTask(std::string_view name, const Denoiser& denoiser,
                           const DataSet& data, const Random& random) {
  constexpr int64_t kContext = 10;
  constexpr int64_t kTargets = 50;
  // Further targets of the same task trace its function.
  const TaskData drawn = data.Draw(kContext, 2 * kGridSize, random);
  const Points all = Batch({&drawn, 1}, 1).targets;
  const Points function = all.Reorder(all.inputs.x.squeeze(2).argsort());
  const Chains chain = denoiser.AddNoise(all.Slice(0, kTargets), {&random, 1});
  TaskPicture picture = {.result_name = std::string(name),
                         .function = CurveOf(function.inputs, function.y),
                         .context = {drawn.context.x, drawn.context.y}};
  for (int level = 0; level < denoiser.levels(); ++level) {
    picture.levels.push_back(CurveOf(chain.inputs, chain.values[0][level]));
  }
  return picture;
}

}  // namespace np
