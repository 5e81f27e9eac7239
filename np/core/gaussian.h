// Gaussian predictions. Whatever precision their parameters have, densities
// are computed in float64: a noise variance of 1e-6 beside a signal of 1 is
// beyond float32.

#ifndef NP_CORE_GAUSSIAN_H_
#define NP_CORE_GAUSSIAN_H_

#include <ATen/core/Tensor.h>

#include "np/core/distribution.h"

namespace np {

// log N(residual; 0, variance), element by element.
at::Tensor NormalLogDensity(const at::Tensor& residual,
                            const at::Tensor& variance);

// The standard normal distribution function, and its inverse.
at::Tensor NormalCdf(const at::Tensor& z);
double NormalQuantile(double probability);

class Gaussian : public Distribution {
 public:
  at::Tensor Sample(Streams streams) const final;
  at::Tensor QueueSample(Streams streams) const final;
  at::Tensor QueueLogDensity(const at::Tensor& y) const final;
  at::Tensor MarginalLogDensity(const at::Tensor& y) const final;
  at::Tensor Cdf(const at::Tensor& y) const final;
  at::Tensor Mean() const final;
  at::Tensor Variance() const final;
  at::Tensor Quantile(double probability) const final;

 protected:
  // Both are [B, N]. The mask is true at the real targets. The work is done on
  // the mean's device, and the answers go to the mask's.
  Gaussian(const at::Tensor& mean, const at::Tensor& mask);

  // [B, S, count] standard normals.
  at::Tensor Noise(Streams streams, int64_t count) const;

  const at::Tensor& mask() const { return mask_; }

 private:
  at::Tensor LogDensities(const at::Tensor& y) const final;
  at::Tensor QueueLogDensities(const at::Tensor& y) const;

  // [B, S, N]: samples around `mean` [B, 1, N].
  virtual at::Tensor Scatter(const at::Tensor& mean, Streams streams) const = 0;
  virtual at::Tensor Diagonal() const = 0;

  // r' inverse(K) r + log det K, [B, S], for the covariance K of the real
  // targets and residuals r [B, S, N] that are zero at padding.
  virtual at::Tensor Deviance(const at::Tensor& residuals) const = 0;

  at::Tensor mean_;
  at::Tensor mask_;
  at::Device home_;
};

class DiagonalGaussian : public Gaussian {
 public:
  DiagonalGaussian(const at::Tensor& mean, const at::Tensor& variance,
                   const at::Tensor& mask);

 private:
  at::Tensor Scatter(const at::Tensor& mean, Streams streams) const override;
  at::Tensor Diagonal() const override { return variance_; }
  at::Tensor Deviance(const at::Tensor& residuals) const override;

  at::Tensor variance_;
};

// Covariance diag(noise) + factor factor', with a factor [B, N, rank]. Time
// and memory are linear in N.
class LowRankGaussian : public Gaussian {
 public:
  LowRankGaussian(const at::Tensor& mean, const at::Tensor& noise,
                  at::Tensor factor, const at::Tensor& mask);

 private:
  at::Tensor Scatter(const at::Tensor& mean, Streams streams) const override;
  at::Tensor Diagonal() const override;
  at::Tensor Deviance(const at::Tensor& residuals) const override;

  at::Tensor noise_;
  at::Tensor factor_;
};

// Any covariance [B, N, N].
class DenseGaussian : public Gaussian {
 public:
  DenseGaussian(const at::Tensor& mean, const at::Tensor& covariance,
                const at::Tensor& mask);

 private:
  at::Tensor Scatter(const at::Tensor& mean, Streams streams) const override;
  at::Tensor Diagonal() const override;
  at::Tensor Deviance(const at::Tensor& residuals) const override;

  at::Tensor covariance_;
};

// Gives padding the rows and columns of the identity, so that it adds nothing
// to a determinant or a solve.
at::Tensor MaskCovariance(const at::Tensor& covariance, const at::Tensor& mask);

}  // namespace np

#endif  // NP_CORE_GAUSSIAN_H_
