// What every mixture of distributions computes alike. Components lie along the
// last axis.

#ifndef NP_CORE_MIXTURES_H_
#define NP_CORE_MIXTURES_H_

#include <ATen/core/Tensor.h>

#include "np/core/distribution.h"

namespace np {

// The marginals of a mixture, each [B, N, components].
struct Components {
  at::Tensor Mean() const { return weights.mul(means).sum(-1); }

  at::Tensor Variance() const {
    return variances.add(means.sub(Mean().unsqueeze(-1)).square())
        .mul(weights)
        .sum(-1);
  }

  at::Tensor weights;
  at::Tensor means;
  at::Tensor variances;
};

// The least y with mixture.Cdf(y) >= probability, by bisection between the
// least and the greatest of the components' own quantiles.
inline at::Tensor MixtureQuantile(const Distribution& mixture,
                                  double probability,
                                  const at::Tensor& quantiles) {
  auto [lower, upper] = quantiles.aminmax(-1);
  // A spike may put the answer at the lower end itself.
  upper = lower.where(mixture.Cdf(lower).ge(probability), upper);
  for (int step = 0; step < 54; ++step) {
    const at::Tensor middle = lower.lerp(upper, 0.5);
    const at::Tensor enough = mixture.Cdf(middle).ge(probability);
    upper = middle.where(enough, upper);
    lower = lower.where(enough, middle);
  }
  return upper;
}

}  // namespace np

#endif  // NP_CORE_MIXTURES_H_
