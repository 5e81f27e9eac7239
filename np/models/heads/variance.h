#ifndef NP_MODELS_HEADS_VARIANCE_H_
#define NP_MODELS_HEADS_VARIANCE_H_

#include <ATen/core/Tensor.h>
#include <ATen/ops/softplus.h>
#include <ATen/ops/tensor.h>

#include "np/core/device.h"
#include "np/core/head.h"

namespace np {

// The floor is added in float64, since float32 rounds 1e-6 down.
inline at::Tensor VarianceFrom(const at::Tensor& feature) {
  return at::softplus(feature.to(at::kDouble)).add(kVarianceFloor);
}

// About exp(feature) near 0, but it grows only as a power.
inline at::Tensor FactorFrom(const at::Tensor& feature) {
  return feature.to(at::kDouble).asinh().exp();
}

inline at::Tensor CorrectedVariance(const at::Tensor& guess,
                                    const at::Tensor& feature) {
  return guess.mul(FactorFrom(feature).square()).add(kVarianceFloor);
}

// Keeps a deviation above half its output's step. A narrower component would
// earn a score from the rounding of the data.
class StepFloor {
 public:
  explicit StepFloor(const HeadSetup& setup)
      : floors_(at::tensor(setup.steps, at::kDouble).div(2).square()) {}

  // For variances [B, N] or [B, N, components]. Unlike a maximum, it leaves
  // them a gradient.
  at::Tensor operator()(const at::Tensor& variance,
                        const Inputs& targets) const {
    if (floors_.numel() == 0) return variance;
    const at::Tensor own = To(variance.device(), floors_.take(targets.channel));
    return variance.hypot(variance.dim() == 3 ? own.unsqueeze(2) : own);
  }

 private:
  at::Tensor floors_;
};

}  // namespace np

#endif  // NP_MODELS_HEADS_VARIANCE_H_
