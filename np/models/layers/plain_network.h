#ifndef NP_MODELS_LAYERS_PLAIN_NETWORK_H_
#define NP_MODELS_LAYERS_PLAIN_NETWORK_H_

#include <ATen/core/Tensor.h>

#include "np/core/task.h"
#include "np/models/layers/architecture.h"
#include "np/models/layers/network_weights.h"

namespace np {

// The network in plain libtorch operations, in the weights' precision and on
// their device. Each layer is one dense box for the whole batch. GPUs run this,
// and the tuned path is tested against it. Gives [B, N, width], with zeros at
// padding.
at::Tensor PlainFeatures(const Architecture& architecture,
                         const NetworkWeights& weights, const Points& context,
                         const Inputs& targets);

}  // namespace np

#endif  // NP_MODELS_LAYERS_PLAIN_NETWORK_H_
