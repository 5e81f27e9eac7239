#ifndef NP_MODELS_HEADS_MIXED_NORMALS_H_
#define NP_MODELS_HEADS_MIXED_NORMALS_H_

#include "np/core/mixtures.h"
#include "np/models/heads/independent.h"

namespace np {

// An independent mixture of Gaussians at each target.
class MixedNormals : public Independent {
 public:
  // Each is [B, N, components], on the device that is to do the work.
  MixedNormals(const at::Tensor& logits, at::Tensor means, at::Tensor variances,
               const Inputs& targets);

  Components components() const {
    return {log_weights_.exp().cpu(), means_.cpu(), variances_.cpu()};
  }

  at::Tensor Sample(Streams streams) const override {
    return QueueSample(streams).cpu();
  }
  at::Tensor QueueSample(Streams streams) const override;
  at::Tensor QueueLogDensity(const at::Tensor& y) const override;
  at::Tensor Cdf(const at::Tensor& y) const override;
  at::Tensor Mean() const override { return components().Mean(); }
  at::Tensor Variance() const override { return components().Variance(); }
  at::Tensor Quantile(double probability) const override;

 private:
  at::Tensor PointLogDensity(const at::Tensor& y) const override {
    return QueuePointLogDensity(y).cpu();
  }
  at::Tensor QueuePointLogDensity(const at::Tensor& y) const;
  at::Tensor Residuals(const at::Tensor& y) const;

  at::Tensor log_weights_;
  at::Tensor means_;
  at::Tensor variances_;
};

}  // namespace np

#endif  // NP_MODELS_HEADS_MIXED_NORMALS_H_
