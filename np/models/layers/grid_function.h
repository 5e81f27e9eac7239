// The tuned U-Net from one dense box of cells to another.

#ifndef NP_MODELS_LAYERS_GRID_FUNCTION_H_
#define NP_MODELS_LAYERS_GRID_FUNCTION_H_

#include <ATen/core/Tensor.h>

#include "np/models/layers/packed_network.h"
#include "np/models/layers/plain_network.h"

namespace np {

// The last layer on `box`, where `input` is layer 0. No gradients flow.
Patch TunedUNet(const PackedNetwork& network, const Patch& input,
                const Box& box);

// The same on the calling thread, with gradients for the folded weights and the
// input.
Patch DifferentiableUNet(const Architecture& architecture,
                         at::TensorList folded, const Patch& input,
                         const Box& box);

}  // namespace np

#endif  // NP_MODELS_LAYERS_GRID_FUNCTION_H_
