#ifndef NP_MODELS_DENOISING_STEP_H_
#define NP_MODELS_DENOISING_STEP_H_

#include <ATen/core/Tensor.h>

#include "np/core/denoiser.h"
#include "np/models/noising.h"
#include "np/models/units.h"

namespace np {

// Lets an AR DNP's base predict the clean values at every level. Given them and
// the noisier level, the noising process fixes
//
//   y_f = a y_0 + b y_f+1 + c * (a standard normal),
//
// so the base need not learn that. It predicts y_0 with a deviation of at least
// c / a, and gets y_f+1 as one more covariate of each target.
class DenoisingStep {
 public:
  DenoisingStep(const Noising& noising, Shape data);

  // The shape for a base that predicts the levels from `first` on. Its steps
  // hold the least deviations.
  Shape Widen(Shape base, int first) const;

  // y_f+1 for each task's level f, or 0 at the noisiest: [B, N].
  static at::Tensor Noisier(const Chains& chains, const at::Tensor& level);

  Inputs WithCovariate(const Inputs& inputs, const at::Tensor& value) const;

  // From the base's values to the level's.
  Units UnitsAt(const at::Tensor& noisier, const at::Tensor& level) const;

 private:
  Shape data_;
  // For each level.
  at::Tensor a_;
  at::Tensor b_;
  at::Tensor c_;
};

}  // namespace np

#endif  // NP_MODELS_DENOISING_STEP_H_
