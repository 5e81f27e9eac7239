#ifndef NP_MODELS_UNITS_H_
#define NP_MODELS_UNITS_H_

#include <ATen/core/Tensor.h>

#include <memory>

#include "np/core/distribution.h"

namespace np {

// An outer value is `offset` plus `scale` times an inner one.
struct Units {
  Units Take(const at::Tensor& indices) const {
    return {offset.take(indices), scale.take(indices)};
  }
  // For several values of each task.
  Units Repeated() const { return {offset.unsqueeze(1), scale.unsqueeze(1)}; }

  at::Tensor In(const at::Tensor& v) const { return v.sub(offset).div(scale); }
  at::Tensor Out(const at::Tensor& v) const { return offset.addcmul(v, scale); }

  at::Tensor offset;
  at::Tensor scale;
};

// The distribution of the outer values. The units and the mask are [B, N].
std::unique_ptr<Distribution> InOuterUnits(std::unique_ptr<Distribution> inner,
                                           Units units, at::Tensor mask);

}  // namespace np

#endif  // NP_MODELS_UNITS_H_
