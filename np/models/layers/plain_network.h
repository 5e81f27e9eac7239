// The network in plain libtorch operations, in the weights' precision and on
// their device. Each layer is one dense box for the whole batch. GPUs run this,
// and the tuned path is tested against it.

#ifndef NP_MODELS_LAYERS_PLAIN_NETWORK_H_
#define NP_MODELS_LAYERS_PLAIN_NETWORK_H_

#include <ATen/core/Tensor.h>

#include <vector>

#include "np/core/task.h"
#include "np/models/layers/architecture.h"
#include "np/models/layers/network_weights.h"

namespace np {

// A layer's values, [B, channels, height, width], which are zero elsewhere.
struct Patch {
  at::Tensor values;
  Box box;
};

// Cuts a patch down, or pads it, to a box that it overlaps.
at::Tensor Window(const Patch& patch, const Box& box);

// Gaussian weights are a product over dimensions. This gives [B, N, cells] for
// each dimension of the box, on the device, from length scales [B, N, 1] or
// [1].
std::vector<at::Tensor> AxisWeights(const Lattice& lattice, const at::Tensor& x,
                                    const Box& box, const at::Tensor& log_scale,
                                    at::Device device);

// For each layer, the cells that the targets depend on.
std::vector<Box> BoxesFor(const Architecture& architecture,
                          const NetworkWeights& weights, const Inputs& targets);

// Layer 0, within `bounds`.
Patch PlainEncode(const Lattice& lattice, const NetworkWeights& weights,
                  const Points& context, const Box& bounds);

// The last layer, from layer 0.
Patch PlainUNet(const Architecture& architecture, const NetworkWeights& weights,
                const Patch& input, const std::vector<Box>& boxes);

// The last layer's linear maps at each cell: [B, height, width, numbers].
at::Tensor CellFeatures(const NetworkWeights& weights, const Patch& last);

// [B, N, width], with zeros at padding.
at::Tensor PlainDecode(const Architecture& architecture,
                       const NetworkWeights& weights, const Patch& last,
                       const Inputs& targets);

// All of it.
at::Tensor PlainFeatures(const Architecture& architecture,
                         const NetworkWeights& weights, const Points& context,
                         const Inputs& targets);

}  // namespace np

#endif  // NP_MODELS_LAYERS_PLAIN_NETWORK_H_
