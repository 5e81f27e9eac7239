#ifndef NP_CORE_DISTRIBUTION_H_
#define NP_CORE_DISTRIBUTION_H_

#include <ATen/core/Tensor.h>

#include "np/core/random.h"

namespace np {

// No predictive variance is lower, which caps a score at 5.99 for each target.
inline constexpr double kVarianceFloor = 1e-6;

// A prediction for N targets in each of B tasks. All results are float64.
// Those at padding are finite and meaningless.
class Distribution {
 public:
  virtual ~Distribution() = default;

  // The joint log-density of the real targets: [B, N] -> [B], or for S values
  // of each task, [B, S, N] -> [B, S].
  at::Tensor LogDensity(const at::Tensor& y) const {
    return y.dim() == 2 ? LogDensities(y.unsqueeze(1)).squeeze(1)
                        : LogDensities(y);
  }

  // [B, S, N], from S streams for each task in turn.
  virtual at::Tensor Sample(Streams streams) const = 0;

  // Sample(), and LogDensity() for values [B, N], but the answer may stay on a
  // GPU, so that the host does not wait for it.
  virtual at::Tensor QueueSample(Streams streams) const {
    return Sample(streams);
  }
  virtual at::Tensor QueueLogDensity(const at::Tensor& y) const {
    return LogDensity(y);
  }

  // The marginals, each [B, N].
  virtual at::Tensor MarginalLogDensity(const at::Tensor& y) const = 0;
  // The probability of y or less.
  virtual at::Tensor Cdf(const at::Tensor& y) const = 0;
  virtual at::Tensor Mean() const = 0;
  virtual at::Tensor Variance() const = 0;
  virtual at::Tensor Quantile(double probability) const = 0;

  // True at the values that have a probability of their own, and no density.
  virtual at::Tensor AtSpike(const at::Tensor& y) const {
    return y.new_zeros(y.sizes(), at::kBool);
  }

 private:
  // [B, S, N] -> [B, S].
  virtual at::Tensor LogDensities(const at::Tensor& y) const = 0;
};

}  // namespace np

#endif  // NP_CORE_DISTRIBUTION_H_
