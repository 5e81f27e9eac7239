#include "np/core/random_tensor.h"

#include <ATen/ops/empty.h>

#include <cmath>
#include <span>

namespace np {

at::Tensor Normals(Streams streams, int64_t count) {
  const at::Tensor normals =
      at::empty({std::ssize(streams), count}, at::kDouble);
  double* row = normals.data_ptr<double>();
  for (Random stream : streams) {
    stream.FillNormal(std::span(row, count));
    row += count;
  }
  return normals;
}

at::Tensor UniformParameter(at::IntArrayRef sizes, int64_t fan_in,
                            Random random) {
  const at::Tensor parameter = at::empty(sizes, at::kFloat);
  const double bound = 1 / std::sqrt(fan_in);
  for (float& value :
       std::span(parameter.data_ptr<float>(), parameter.numel())) {
    value = random.Uniform(-bound, bound);
  }
  return parameter.requires_grad_();
}

}  // namespace np
