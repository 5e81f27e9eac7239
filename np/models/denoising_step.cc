#include "np/models/denoising_step.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/zeros.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace np {

DenoisingStep::DenoisingStep(const Noising& noising, Shape data)
    : data_(std::move(data)),
      a_(at::zeros({noising.levels()}, at::kDouble)),
      b_(a_.clone()),
      c_(a_.clone()) {
  for (int level = 0; level < noising.levels(); ++level) {
    const LevelNoise own = noising.Noise(level);
    // The share of this level's noise that the next one leaves unknown.
    double unknown = 1;
    if (level + 1 < noising.levels()) {
      const LevelNoise next = noising.Noise(level + 1);
      const double gain = next.gain / own.gain;
      const double weight = gain * own.variance / next.variance;
      b_[level] = weight;
      unknown -= weight * gain;
    }
    a_[level] = own.gain * unknown;
    c_[level] = std::sqrt(std::max(own.variance * unknown, kVarianceFloor));
  }
}

Shape DenoisingStep::Widen(Shape base, int first) const {
  ++base.input_dims;
  ++base.covariates;
  base.steps.resize(base.outputs);
  for (int output = 0; output < base.outputs; ++output) {
    // A head keeps its deviation above half a step.
    const int level = first + output / data_.outputs;
    if (level == 0) continue;
    base.steps[output] = 2 * c_[level].div(a_[level]).item<double>();
  }
  return base;
}

at::Tensor DenoisingStep::Noisier(const Chains& chains,
                                  const at::Tensor& level) {
  const int64_t noisiest = chains.values.size(1) - 1;
  const at::Tensor own = level.view({-1, 1, 1});
  return chains.values.take_along_dim(own.add(1).clamp_max(noisiest), 1)
      .where(own.lt(noisiest), 0)
      .squeeze(1);
}

Inputs DenoisingStep::WithCovariate(const Inputs& inputs,
                                    const at::Tensor& value) const {
  // After the data's own covariates, and before its site.
  const int dims = data_.located_dims() + data_.covariates;
  return {at::cat({inputs.x.slice(2, 0, dims), value.unsqueeze(2),
                   inputs.x.slice(2, dims)},
                  2),
          inputs.channel};
}

Units DenoisingStep::UnitsAt(const at::Tensor& noisier,
                             const at::Tensor& level) const {
  const at::Tensor own = level.unsqueeze(1);
  return {noisier.mul(b_.take(own)), a_.take(own).expand_as(noisier)};
}

}  // namespace np
