// The tuned network as one autograd function.

#ifndef NP_MODELS_LAYERS_NETWORK_FUNCTION_H_
#define NP_MODELS_LAYERS_NETWORK_FUNCTION_H_

#include <ATen/core/Tensor.h>

#include <vector>

#include "np/models/layers/architecture.h"
#include "np/models/layers/network_weights.h"
#include "np/models/layers/packed_network.h"
#include "np/models/layers/workspace.h"

namespace np {

// The tensors behind NetworkArrays. They are linear in the weights or their
// products, and ordinary autograd carries their gradients back.
std::vector<at::Tensor> Fold(const Architecture& architecture,
                             const NetworkWeights& weights);

NetworkArrays ArraysOf(at::TensorList folded);

// [B, N, width], with gradients for the folded weights. It runs on the calling
// thread: training gives each thread its own tasks.
at::Tensor DifferentiableFeatures(const Architecture& architecture,
                                  at::TensorList folded,
                                  const CheckedPoints& context,
                                  const CheckedPoints& targets);

}  // namespace np

#endif  // NP_MODELS_LAYERS_NETWORK_FUNCTION_H_
