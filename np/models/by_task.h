#ifndef NP_MODELS_BY_TASK_H_
#define NP_MODELS_BY_TASK_H_

#include <ATen/core/Tensor.h>

#include <memory>
#include <vector>

#include "np/core/distribution.h"

namespace np {

// A prediction for some of a batch's tasks.
struct PartialPrediction {
  at::Tensor tasks;  // Their indices in the batch, ascending.
  std::unique_ptr<Distribution> distribution;
};

// The prediction for the whole batch. Each task is in exactly one part.
std::unique_ptr<Distribution> JoinByTask(std::vector<PartialPrediction> parts);

}  // namespace np

#endif  // NP_MODELS_BY_TASK_H_
