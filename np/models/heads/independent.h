#ifndef NP_MODELS_HEADS_INDEPENDENT_H_
#define NP_MODELS_HEADS_INDEPENDENT_H_

#include <ATen/core/Tensor.h>

#include <string_view>

#include "np/core/distribution.h"
#include "np/core/task.h"

namespace np {

// Throws unless `inside` holds for all the values. `support` completes "values
// must be".
void CheckSupport(const at::Tensor& values, const at::Tensor& inside,
                  std::string_view support);

inline at::Tensor OnHost(const at::Tensor& features) {
  return features.cpu().to(at::kDouble);
}

// Targets that are independent of each other. Its subclasses keep parameters
// [B, N], and take values [..., B, N], which are 0 at padding.
class Independent : public Distribution {
 public:
  at::Tensor MarginalLogDensity(const at::Tensor& y) const final {
    return PointLogDensity(y.where(mask_, 0));
  }

 protected:
  explicit Independent(const Inputs& targets) : mask_(targets.Mask()) {}

  const at::Tensor& mask() const { return mask_; }

  // [S, B, N, count] standard normals.
  at::Tensor Noise(Streams streams, int64_t count) const;

 private:
  at::Tensor LogDensities(const at::Tensor& y) const final;

  // At a spike, the log of its probability.
  virtual at::Tensor PointLogDensity(const at::Tensor& y) const = 0;

  at::Tensor mask_;
};

}  // namespace np

#endif  // NP_MODELS_HEADS_INDEPENDENT_H_
