#include "np/models/layers/network_weights.h"

#include <ATen/ops/full.h>

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "np/core/random_tensor.h"

namespace np {
namespace {

NetworkWeights::Affine InitialAffine(at::IntArrayRef sizes, int64_t fan_in,
                                     Random random) {
  return {UniformParameter(sizes, fan_in, random.Fork("weight")),
          UniformParameter({sizes.back()}, fan_in, random.Fork("bias"))};
}

}  // namespace

NetworkWeights NetworkWeights::Initial(const Architecture& architecture,
                                       Random random) {
  const auto one_cell = [&](int64_t count) {
    return at::full({count}, -std::log(architecture.lattice.points_per_unit()),
                    at::kFloat)
        .requires_grad_();
  };
  NetworkWeights weights = {
      .encoder_log_scales = one_cell(architecture.shape.channels()),
      .decoder_log_scale = one_cell(1)};

  const int64_t taps =
      std::pow(architecture.kernel, architecture.lattice.dims());
  for (size_t index = 1; index < architecture.layers.size(); ++index) {
    const Layer& layer = architecture.layers[index];
    const int64_t inputs = architecture.InputChannels(layer);
    // PyTorch takes a transposed convolution's fan-in from its outputs.
    weights.convolutions.push_back(InitialAffine(
        {taps, inputs, layer.channels},
        taps * (layer.up ? layer.channels : inputs), random.Fork(index)));
  }

  const int64_t channels = architecture.layers.back().channels;
  const int64_t needed = architecture.shape.outputs * architecture.width;
  weights.final = InitialAffine({channels, std::min(channels, needed)},
                                channels, random.Fork("final"));
  if (needed > channels) {
    weights.linear =
        InitialAffine({channels, needed}, channels, random.Fork("linear"));
  }
  return weights;
}

NetworkWeights NetworkWeights::Frozen(const Architecture& architecture) const {
  NetworkWeights frozen = *this;
  frozen.encoder_log_scales = encoder_log_scales.cpu();
  frozen.decoder_log_scale = decoder_log_scale.cpu();
  for (size_t i = 0; i < convolutions.size(); ++i) {
    // Taps lie in the middle, after a transposed convolution's inputs or an
    // ordinary one's outputs.
    at::Tensor& weight = frozen.convolutions[i].weight;
    weight = architecture.layers[i + 1].up
                 ? weight.transpose(0, 1).contiguous().transpose(0, 1)
                 : weight.permute({2, 0, 1}).contiguous().permute({1, 2, 0});
  }
  return frozen;
}

NamedTensors NetworkWeights::Named() const {
  NamedTensors named = {{"encoder.log_scale", encoder_log_scales},
                        {"decoder.log_scale", decoder_log_scale}};
  const auto add = [&named](const std::string& name, const Affine& affine) {
    named[name + ".weight"] = affine.weight;
    named[name + ".bias"] = affine.bias;
  };
  for (size_t i = 0; i < convolutions.size(); ++i) {
    add(absl::StrCat("unet.", i), convolutions[i]);
  }
  add("final", final);
  if (linear.weight.defined()) add("linear", linear);
  return named;
}

}  // namespace np
