#ifndef NP_TRAIN_OBJECTIVES_MARGINALS_H_
#define NP_TRAIN_OBJECTIVES_MARGINALS_H_

#include <ATen/core/Tensor.h>

#include "np/core/distribution.h"
#include "np/core/task.h"

namespace np {

// [B]: a weighted mean of the joint log-density and the marginal ones' sum.
inline at::Tensor WithMarginals(const Distribution& prediction,
                                const Points& targets, double marginal_weight) {
  const at::Tensor marginals = prediction.MarginalLogDensity(targets.y)
                                   .where(targets.inputs.Mask(), 0)
                                   .sum(1);
  return prediction.LogDensity(targets.y).lerp(marginals, marginal_weight);
}

}  // namespace np

#endif  // NP_TRAIN_OBJECTIVES_MARGINALS_H_
