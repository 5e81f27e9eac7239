#include "np/fit/accuracy.h"

#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros_like.h>

#include <cmath>

#include "np/fit/marginals.h"

namespace np {
namespace {

constexpr int kQuantiles = 32;
constexpr int kCalibrationSteps = 40;

enum Reading { kError, kCrps, kCdf, kSpike };

std::vector<at::Tensor> Read(const Distribution& prediction,
                             const at::Tensor& y) {
  // The CRPS is twice the mean of the quantiles' pinball losses.
  const at::Tensor crps = at::zeros_like(y);
  for (int i = 0; i < kQuantiles; ++i) {
    const double level = (i + 0.5) / kQuantiles;
    const at::Tensor gap = y.sub(prediction.Quantile(level));
    crps.add_(gap.mul(level).maximum(gap.mul(level - 1)), 2.0 / kQuantiles);
  }
  return {
      y.sub(prediction.Mean()), crps, prediction.Cdf(y),
      prediction.MarginalLogDensity(y).exp().where(prediction.AtSpike(y), 0)};
}

// The share of values below their quantile at `level`. A value on a spike is
// spread evenly over that spike's probability.
double ShareBelow(const at::Tensor& readings, double level) {
  const at::Tensor above = readings[kCdf].sub(level);
  return 1 - above.div(readings[kSpike].clamp_min(1e-300))
                 .clamp(0, 1)
                 .mean()
                 .item<double>();
}

}  // namespace

std::vector<Accuracy> MeasureAccuracy(const Model& model, const TestSet& test,
                                      const std::vector<std::string>& outputs) {
  const at::Tensor all =
      ReadMarginals(model, test.tasks, test.shape.input_dims, Read);
  std::vector<int64_t> channels;
  for (const TaskData& task : test.tasks) {
    channels.append_range(task.targets.channel);
  }
  std::vector<Accuracy> accuracies;
  for (int c = 0; c < test.shape.outputs; ++c) {
    const at::Tensor own =
        all.index_select(1, at::tensor(channels).eq(c).nonzero().squeeze(1));
    if (own.size(1) == 0) continue;
    Accuracy& accuracy = accuracies.emplace_back(
        Accuracy{.output = outputs[c],
                 .targets = own.size(1),
                 .rmse = std::sqrt(own[kError].square().mean().item<double>()),
                 .crps = own[kCrps].mean().item<double>(),
                 .coverage = ShareBelow(own, 0.975) - ShareBelow(own, 0.025)});
    for (int i = 1; i < kCalibrationSteps; ++i) {
      const double level = 1.0 * i / kCalibrationSteps;
      accuracy.calibration.x.push_back(level);
      accuracy.calibration.y.push_back(ShareBelow(own, level));
    }
  }
  return accuracies;
}

}  // namespace np
