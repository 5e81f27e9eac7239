#ifndef NP_MODELS_LAYERS_NETWORK_WEIGHTS_H_
#define NP_MODELS_LAYERS_NETWORK_WEIGHTS_H_

#include <ATen/core/Tensor.h>

#include <vector>

#include "np/core/parameters.h"
#include "np/core/random.h"
#include "np/models/layers/architecture.h"

namespace np {

// The parameters of a convolutional network.
struct NetworkWeights {
  struct Affine {
    at::Tensor weight;  // [inputs, outputs], after an axis of taps if any.
    at::Tensor bias;
  };

  static NetworkWeights Initial(const Architecture& architecture,
                                Random random);

  NamedTensors Named() const;

  // The same values, for passes without gradients on a GPU: laid out as its
  // convolutions read them, and with the length scales on the host.
  NetworkWeights Frozen(const Architecture& architecture) const;

  at::Device device() const { return final.weight.device(); }

  // Logs of length scales in units of input: [channels of the data], and [1].
  at::Tensor encoder_log_scales;
  at::Tensor decoder_log_scale;
  // For the layers from 1 on.
  std::vector<Affine> convolutions;
  // The 1x1 convolution that ends the U-Net.
  Affine final;
  // After the decoder, only if the head needs more numbers than the U-Net has
  // channels. The last map gives `width` numbers for each output in turn.
  Affine linear;
};

}  // namespace np

#endif  // NP_MODELS_LAYERS_NETWORK_WEIGHTS_H_
