#ifndef NP_MODELS_LAYERS_PACKED_NETWORK_H_
#define NP_MODELS_LAYERS_PACKED_NETWORK_H_

#include <span>
#include <vector>

#include "np/models/layers/architecture.h"
#include "np/models/layers/row_product.h"

namespace np {

// The weights of a network, or their gradients, as the tuned path sees them.
struct NetworkArrays {
  struct Convolution {
    // [taps, input channels, channels]. Pooling is folded into one more tap
    // along each axis.
    float* weight = nullptr;
    float* bias = nullptr;
  };

  float* encoder_log_scales = nullptr;
  float* decoder_log_scale = nullptr;
  // [outputs, channels + 2, width]: every linear map after the U-Net in one.
  // They act on the decoder's sums, its total weight, and a one.
  float* readout = nullptr;
  // For the layers from 1 on.
  std::vector<Convolution> convolutions;
};

// The cells of an up layer read different taps according to their parity along
// each axis. Each such class of cells is a phase. A down layer has one.
struct Phase {
  // The input cells that it reads, from twice the output cell in a down layer
  // and from half of it in an up layer.
  Box window;
  RowProduct product;
};

// A network's weights, ready for the kernels.
struct PackedNetwork {
  // Reuses the memory of the last call.
  void Pack(const Architecture& new_architecture, const NetworkArrays& weights);

  const Architecture* architecture = nullptr;
  // Length scales, in cells.
  std::vector<double> encoder_scales;
  double decoder_scale = 1;
  // By layer, then by 2 (y mod 2) + (x mod 2).
  std::vector<std::vector<Phase>> phases;
  // By output.
  std::vector<RowProduct> readouts;
};

}  // namespace np

#endif  // NP_MODELS_LAYERS_PACKED_NETWORK_H_
