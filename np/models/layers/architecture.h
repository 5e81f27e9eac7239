#ifndef NP_MODELS_LAYERS_ARCHITECTURE_H_
#define NP_MODELS_LAYERS_ARCHITECTURE_H_

#include <vector>

#include "absl/status/statusor.h"
#include "np/core/data_set.h"
#include "np/models/layers/conv_network.pb.h"
#include "np/models/layers/lattice.h"

namespace np {

// A convolution of stride 2 over its joined inputs, then a ReLU.
struct Layer {
  // Indices of earlier layers.
  std::vector<int> inputs;
  int channels = 0;
  // Its cells are 2^level lattice cells apart.
  int level = 0;
  // Transposed: it doubles the resolution where the others halve it.
  bool up = false;
  // It convolves at stride 1 and averages pairs.
  bool pooled = false;
  // The tuned path rounds its inputs and weights to bfloat16.
  bool bfloat16 = false;
};

// The shape of a convolutional network, which every way of running it reads.
struct Architecture {
  // The network gives `width` numbers at each target.
  static absl::StatusOr<Architecture> Create(const ConvNetworkOptions& options,
                                             const Shape& shape, int width);

  int InputChannels(const Layer& layer) const;

  Lattice lattice;
  Shape shape;
  int width = 0;
  int kernel = 0;
  // Layer 0 is the encoder's output: a density and a value for each channel of
  // the data. The decoder reads the last layer.
  std::vector<Layer> layers;
};

// Keeps the encoder's division finite where there are no points.
inline constexpr float kDensityOffset = 1e-4F;

}  // namespace np

#endif  // NP_MODELS_LAYERS_ARCHITECTURE_H_
