#ifndef NP_MODELS_HEADS_VARIANCE_H_
#define NP_MODELS_HEADS_VARIANCE_H_

#include <ATen/core/Tensor.h>
#include <ATen/ops/softplus.h>

#include "np/core/distribution.h"

namespace np {

// The floor is added in float64, since float32 rounds 1e-6 down.
inline at::Tensor VarianceFrom(const at::Tensor& feature) {
  return at::softplus(feature.to(at::kDouble)).add(kVarianceFloor);
}

}  // namespace np

#endif  // NP_MODELS_HEADS_VARIANCE_H_
