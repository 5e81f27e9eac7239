#ifndef NP_CORE_RANDOM_TENSOR_H_
#define NP_CORE_RANDOM_TENSOR_H_

#include <ATen/core/Tensor.h>

#include <cstdint>

#include "np/core/random.h"
#include "np/core/task.h"

namespace np {

// [streams, count] standard normals in float64. A larger count only appends
// to each row, so padding does not change what a task draws.
at::Tensor Normals(Streams streams, int64_t count);

// [B, N]: a permutation of each task's real targets, then its padding.
at::Tensor RandomOrder(const Inputs& targets, Streams streams);

// A float32 parameter that is uniform on +-1 / sqrt(fan_in), as in PyTorch.
at::Tensor UniformParameter(at::IntArrayRef sizes, int64_t fan_in,
                            Random random);

at::Tensor ZeroParameter(at::IntArrayRef sizes);

// While it lasts, the two above count this thread's parameters, and throw
// before they allocate more than one model may have.
class ParameterLimit {
 public:
  ParameterLimit();
  ~ParameterLimit();
};

}  // namespace np

#endif  // NP_CORE_RANDOM_TENSOR_H_
