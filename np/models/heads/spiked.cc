#include "np/models/heads/spiked.h"

#include <ATen/ops/broadcast_tensors.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/full.h>
#include <ATen/ops/softplus.h>

#include <limits>

#include "np/core/gaussian.h"

namespace np {

at::Tensor Spiked::Sample(Streams streams) const {
  const at::Tensor uniform = NormalCdf(Noise(streams, 1).squeeze(3));
  return Invert(uniform.clamp_max(1 - std::numeric_limits<double>::epsilon()))
      .transpose(0, 1);
}

at::Tensor Spiked::Quantile(double probability) const {
  return Invert(at::full(mask().sizes(), probability, at::kDouble));
}

at::Tensor Spiked::Positive(const at::Tensor& feature) {
  return at::softplus(feature).add(1e-3);
}

at::Tensor Spiked::FeatureFor(const at::Tensor& value) {
  return value.add(value.neg().expm1().neg().log());
}

at::Tensor Spiked::Elementwise(
    absl::FunctionRef<double(double, double, double)> function,
    const at::Tensor& a, const at::Tensor& b, const at::Tensor& c) {
  const std::vector<at::Tensor> all = at::broadcast_tensors({a, b, c});
  const std::vector<double> first = ToVector(all[0]);
  const std::vector<double> second = ToVector(all[1]);
  const std::vector<double> third = ToVector(all[2]);
  at::Tensor results = at::empty(all[0].sizes(), at::kDouble);
  double* result = results.data_ptr<double>();
  for (size_t i = 0; i < first.size(); ++i) {
    result[i] = function(first[i], second[i], third[i]);
  }
  return results;
}

}  // namespace np
