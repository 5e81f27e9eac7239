#include "np/core/gaussian.h"

#include <ATen/ops/linalg_cholesky.h>
#include <ATen/ops/linalg_vector_norm.h>
#include <ATen/ops/scalar_tensor.h>
#include <ATen/ops/special_ndtri.h>

#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "np/core/deviance.h"
#include "np/core/device.h"
#include "np/core/random_tensor.h"

namespace np {
namespace {

const double kLogTwoPi = std::log(2 * std::numbers::pi);

// A factor is widened to float64 so many targets at a time, to bound memory.
constexpr int64_t kBlock = 1 << 14;

}  // namespace

at::Tensor NormalLogDensity(const at::Tensor& residual,
                            const at::Tensor& variance) {
  return residual.square()
      .div(variance)
      .add(variance.log())
      .add(kLogTwoPi)
      .mul(-0.5);
}

// Unlike libtorch's ndtr, this keeps its digits in the lower tail.
at::Tensor NormalCdf(const at::Tensor& z) {
  return z.div(-std::numbers::sqrt2).erfc().div(2);
}

double NormalQuantile(double probability) {
  return at::special_ndtri(at::scalar_tensor(probability, at::kDouble))
      .item<double>();
}

Gaussian::Gaussian(const at::Tensor& mean, const at::Tensor& mask)
    : mean_(mean.to(at::kDouble)),
      mask_(To(mean.device(), mask)),
      home_(mask.device()) {}

at::Tensor Gaussian::Sample(Streams streams) const {
  return To(home_, QueueSample(streams));
}

at::Tensor Gaussian::QueueSample(Streams streams) const {
  return Scatter(mean_.unsqueeze(1), streams);
}

at::Tensor Gaussian::QueueLogDensity(const at::Tensor& y) const {
  return QueueLogDensities(y.unsqueeze(1)).squeeze(1);
}

at::Tensor Gaussian::MarginalLogDensity(const at::Tensor& y) const {
  return NormalLogDensity(y.sub(Mean()), Variance());
}

at::Tensor Gaussian::Cdf(const at::Tensor& y) const {
  return NormalCdf(y.sub(Mean()).div(Variance().sqrt()));
}

at::Tensor Gaussian::Mean() const { return To(home_, mean_); }

at::Tensor Gaussian::Variance() const { return To(home_, Diagonal()); }

at::Tensor Gaussian::Quantile(double probability) const {
  return Mean().add(Variance().sqrt(), NormalQuantile(probability));
}

at::Tensor Gaussian::Noise(Streams streams, int64_t count) const {
  const int64_t tasks = mean_.size(0);
  return To(mean_.device(), Normals(streams, count))
      .view({tasks, std::ssize(streams) / tasks, count});
}

at::Tensor Gaussian::LogDensities(const at::Tensor& y) const {
  return To(home_, QueueLogDensities(y));
}

at::Tensor Gaussian::QueueLogDensities(const at::Tensor& y) const {
  TORCH_CHECK(y.size(0) == mean_.size(0) && y.size(2) == mean_.size(1),
              "LogDensity: values ", y.sizes(), " do not fit a prediction ",
              mean_.sizes());
  const at::Tensor residuals = To(mean_.device(), y)
                                   .sub(mean_.unsqueeze(1))
                                   .where(mask_.unsqueeze(1), 0);
  return Deviance(residuals)
      .add(mask_.sum(1, /*keepdim=*/true, at::kDouble), kLogTwoPi)
      .mul(-0.5);
}

DiagonalGaussian::DiagonalGaussian(const at::Tensor& mean,
                                   const at::Tensor& variance,
                                   const at::Tensor& mask)
    : Gaussian(mean, mask),
      variance_(variance.to(at::kDouble).where(Gaussian::mask(), 1)) {}

at::Tensor DiagonalGaussian::Scatter(const at::Tensor& mean,
                                     Streams streams) const {
  return mean.addcmul(variance_.sqrt().unsqueeze(1),
                      Noise(streams, variance_.size(1)));
}

at::Tensor DiagonalGaussian::Deviance(const at::Tensor& residuals) const {
  const at::Tensor variance = variance_.unsqueeze(1);
  return variance.log().addcdiv(residuals.square(), variance).sum(2);
}

LowRankGaussian::LowRankGaussian(const at::Tensor& mean,
                                 const at::Tensor& noise, at::Tensor factor,
                                 const at::Tensor& mask)
    : Gaussian(mean, mask),
      noise_(noise.to(at::kDouble).where(Gaussian::mask(), 1)),
      factor_(std::move(factor)) {}

at::Tensor LowRankGaussian::Scatter(const at::Tensor& mean,
                                    Streams streams) const {
  const int64_t rank = factor_.size(2);
  const at::Tensor normals = Noise(streams, rank + factor_.size(1));
  const at::Tensor shared =
      normals.slice(2, 0, rank).to(factor_.dtype()).bmm(factor_.mT());
  return mean.add(shared).addcmul(noise_.sqrt().unsqueeze(1),
                                  normals.slice(2, rank));
}

at::Tensor LowRankGaussian::Diagonal() const {
  return noise_.add(at::linalg_vector_norm(factor_, 2, 2).square());
}

// Few targets make an N x N problem. For many, take D = diag(noise),
// W = D^(-1/2) factor and s = D^(-1/2) r. The deviance is then log det D plus
// that of s under I + W W', and by Woodbury's identity, with C = I + W' W,
//   s' inverse(I + W W') s = s' s - (W' s)' inverse(C) (W' s),
// and the two determinants are equal.
at::Tensor LowRankGaussian::Deviance(const at::Tensor& residuals) const {
  const int64_t targets = factor_.size(1);
  if (targets <= factor_.size(2)) {
    return DiagonalPlusGramDeviance(noise_, factor_, mask(), residuals);
  }
  const at::Tensor scale = noise_.rsqrt().mul(mask());
  const at::Tensor whitened = residuals.mul(scale.unsqueeze(1));
  const at::Tensor log_noise = noise_.log().sum(1, /*keepdim=*/true);
  at::Tensor gram = at::scalar_tensor(0, scale.options());
  at::Tensor projected = gram;
  for (int64_t first = 0; first < targets; first += kBlock) {
    const at::Tensor rows =
        factor_.slice(1, first, first + kBlock)
            .mul(scale.slice(1, first, first + kBlock).unsqueeze(2));
    gram = gram.add(rows.mT().bmm(rows));
    projected =
        projected.add(whitened.slice(2, first, first + kBlock).bmm(rows));
  }
  gram.diagonal(0, 1, 2).add_(1);
  const QuadraticForm form = Solve(gram, projected);
  return log_noise.add(form.log_det)
      .add(whitened.square().sum(2))
      .sub(form.value);
}

DenseGaussian::DenseGaussian(const at::Tensor& mean,
                             const at::Tensor& covariance,
                             const at::Tensor& mask)
    : Gaussian(mean, mask),
      covariance_(
          MaskCovariance(covariance.to(at::kDouble), Gaussian::mask())) {}

at::Tensor DenseGaussian::Scatter(const at::Tensor& mean,
                                  Streams streams) const {
  return mean.baddbmm(Noise(streams, covariance_.size(1)),
                      at::linalg_cholesky(covariance_).mT());
}

at::Tensor DenseGaussian::Diagonal() const {
  return covariance_.diagonal(0, 1, 2);
}

at::Tensor DenseGaussian::Deviance(const at::Tensor& residuals) const {
  const QuadraticForm form = Solve(covariance_, residuals);
  return form.value.add(form.log_det);
}

at::Tensor MaskCovariance(const at::Tensor& covariance,
                          const at::Tensor& mask) {
  return covariance.where(mask.unsqueeze(1).logical_and(mask.unsqueeze(2)), 0)
      .add(mask.logical_not().diag_embed());
}

}  // namespace np
