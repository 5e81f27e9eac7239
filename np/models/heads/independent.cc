#include "np/models/heads/independent.h"

#include "np/core/random_tensor.h"

namespace np {

void CheckSupport(const at::Tensor& values, const at::Tensor& inside,
                  std::string_view support) {
  TORCH_CHECK(inside.all().item<bool>(), "a target has the value ",
              values.masked_select(inside.logical_not())[0].item<double>(),
              ", but under this head values must be ", support);
}

at::Tensor Independent::Noise(Streams streams, int64_t count) const {
  const int64_t tasks = mask_.size(0);
  return Normals(streams, mask_.size(1) * count)
      .view({tasks, std::ssize(streams) / tasks, mask_.size(1), count})
      .transpose(0, 1);
}

at::Tensor Independent::LogDensities(const at::Tensor& y) const {
  return MarginalLogDensity(y.transpose(0, 1)).where(mask_, 0).sum(2).t();
}

}  // namespace np
