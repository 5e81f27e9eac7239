#include "np/models/heads/mixed_normals.h"

#include <utility>

#include "np/core/device.h"
#include "np/core/gaussian.h"

namespace np {

MixedNormals::MixedNormals(const at::Tensor& logits, at::Tensor means,
                           at::Tensor variances, const Inputs& targets)
    : Independent(targets),
      log_weights_(logits.log_softmax(2)),
      means_(std::move(means)),
      variances_(std::move(variances)) {}

at::Tensor MixedNormals::QueueSample(Streams streams) const {
  const std::vector<at::Tensor> normals =
      To(means_.device(), Noise(streams, 2)).chunk(2, 3);
  const at::Tensor chosen = NormalCdf(normals[0])
                                .gt(log_weights_.exp().cumsum(2))
                                .sum(3, /*keepdim=*/true)
                                .clamp_max(means_.size(2) - 1);
  return means_.addcmul(variances_.sqrt(), normals[1])
      .gather(3, chosen)
      .squeeze(3)
      .transpose(0, 1);
}

at::Tensor MixedNormals::QueueLogDensity(const at::Tensor& y) const {
  return QueuePointLogDensity(y).where(To(means_.device(), mask()), 0).sum(1);
}

at::Tensor MixedNormals::Cdf(const at::Tensor& y) const {
  return NormalCdf(Residuals(y).div(variances_.sqrt()))
      .mul(log_weights_.exp())
      .sum(-1)
      .cpu();
}

at::Tensor MixedNormals::Quantile(double probability) const {
  return MixtureQuantile(
      *this, probability,
      means_.add(variances_.sqrt(), NormalQuantile(probability)).cpu());
}

at::Tensor MixedNormals::QueuePointLogDensity(const at::Tensor& y) const {
  return NormalLogDensity(Residuals(y), variances_)
      .add(log_weights_)
      .logsumexp(-1);
}

at::Tensor MixedNormals::Residuals(const at::Tensor& y) const {
  return To(means_.device(), y).unsqueeze(-1).sub(means_);
}

}  // namespace np
