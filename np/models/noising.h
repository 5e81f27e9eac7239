#ifndef NP_MODELS_NOISING_H_
#define NP_MODELS_NOISING_H_

#include <ATen/core/Tensor.h>

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "np/core/denoiser.h"

namespace np {

// The thesis's noising process (its equation 3.2.4):
//
//   y_f+1 = sqrt(1 - beta_f) y_f + beta_f * (a standard normal).
class Noising {
 public:
  // Scales the betas, one for each step, together so that the noise in the last
  // level has the given variance.
  static absl::StatusOr<Noising> Create(std::vector<double> relative_betas,
                                        double max_variance);

  int levels() const { return std::ssize(betas_) + 1; }

  // As in Denoiser.
  LevelNoise Noise(int level) const;
  Chains Add(const Points& clean, Streams streams) const;
  at::Tensor LogDensity(const Chains& chains) const;

 private:
  std::vector<double> betas_;
};

}  // namespace np

#endif  // NP_MODELS_NOISING_H_
