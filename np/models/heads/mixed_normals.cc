#include "np/models/heads/mixed_normals.h"

#include <utility>

#include "np/core/gaussian.h"

namespace np {

MixedNormals::MixedNormals(const at::Tensor& logits, at::Tensor means,
                           at::Tensor variances, const Inputs& targets)
    : Independent(targets),
      log_weights_(logits.log_softmax(2)),
      means_(std::move(means)),
      variances_(std::move(variances)) {}

at::Tensor MixedNormals::Sample(Streams streams) const {
  const std::vector<at::Tensor> normals = Noise(streams, 2).chunk(2, 3);
  const at::Tensor chosen = NormalCdf(normals[0])
                                .gt(log_weights_.exp().cumsum(2))
                                .sum(3, /*keepdim=*/true)
                                .clamp_max(means_.size(2) - 1);
  return means_.addcmul(variances_.sqrt(), normals[1])
      .gather(3, chosen)
      .squeeze(3)
      .transpose(0, 1);
}

at::Tensor MixedNormals::Cdf(const at::Tensor& y) const {
  return NormalCdf(y.unsqueeze(-1).sub(means_).div(variances_.sqrt()))
      .mul(log_weights_.exp())
      .sum(-1);
}

at::Tensor MixedNormals::Quantile(double probability) const {
  return MixtureQuantile(
      *this, probability,
      means_.add(variances_.sqrt(), NormalQuantile(probability)));
}

at::Tensor MixedNormals::PointLogDensity(const at::Tensor& y) const {
  return NormalLogDensity(y.unsqueeze(-1).sub(means_), variances_)
      .add(log_weights_)
      .logsumexp(-1);
}

}  // namespace np
