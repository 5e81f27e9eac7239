#include "np/models/layers/packed_network.h"

#include <c10/util/Exception.h>

#include <cmath>

namespace np {
namespace {

// Set convolutions cost time in proportion to their length scale.
constexpr double kMaxScale = 256;

// Along one axis, cell i of the window meets the tap first_tap + i * tap_step.
struct Stencil {
  Span window = {0, 1};
  int first_tap = 0;
  int tap_step = 1;
  int taps = 1;  // In all phases together.
};

Stencil AxisStencil(const Layer& layer, int kernel, int parity) {
  const int pad = kernel / 2;
  if (!layer.up) {
    return {{-pad, pad + 1 + layer.pooled}, 0, 1, kernel + layer.pooled};
  }
  // Input i reaches the output 2 i + tap - pad.
  const Span window = {(parity - pad + 1) >> 1, ((parity + pad) >> 1) + 1};
  return {window, static_cast<int>(parity + pad - 2 * window.first), -2,
          kernel};
}

void PackPhase(const Architecture& architecture, const Layer& layer, int index,
               NetworkArrays::Convolution weights, Phase& phase) {
  const Stencil y = architecture.lattice.dims() == 2
                        ? AxisStencil(layer, architecture.kernel, index / 2)
                        : Stencil();
  const Stencil x = AxisStencil(layer, architecture.kernel, index % 2);
  phase.window = {y.window, x.window};

  const int64_t tap_rows = architecture.InputChannels(layer);
  thread_local std::vector<Segment> segments;
  segments.clear();
  int first_channel = 0;
  for (const int input : layer.inputs) {
    const int depth = architecture.layers[input].channels;
    for (int i = 0; i < y.window.size(); ++i) {
      for (int j = 0; j < x.window.size(); ++j) {
        const int tap = (y.first_tap + i * y.tap_step) * x.taps + x.first_tap +
                        j * x.tap_step;
        segments.push_back({tap * tap_rows + first_channel, depth});
      }
    }
    first_channel += depth;
  }
  phase.product.Pack(weights.weight, weights.bias, layer.channels, segments,
                     Finish::kRelu, layer.bfloat16);
}

double InCells(float log_scale, const Lattice& lattice) {
  const double scale = std::exp(double{log_scale}) * lattice.points_per_unit();
  TORCH_CHECK(
      scale > 0 && scale <= kMaxScale, "a set convolution's length scale is ",
      scale, " cells, outside (0, ", kMaxScale, "]: the weights have diverged");
  return scale;
}

}  // namespace

void PackedNetwork::Pack(const Architecture& new_architecture,
                         const NetworkArrays& weights) {
  architecture = &new_architecture;
  const Lattice& lattice = architecture->lattice;
  encoder_scales.resize(architecture->shape.channels());
  for (size_t i = 0; i < encoder_scales.size(); ++i) {
    encoder_scales[i] = InCells(weights.encoder_log_scales[i], lattice);
  }
  decoder_scale = InCells(*weights.decoder_log_scale, lattice);

  phases.resize(architecture->layers.size());
  for (size_t index = 1; index < phases.size(); ++index) {
    const Layer& layer = architecture->layers[index];
    phases[index].resize(layer.up ? 1 << lattice.dims() : 1);
    for (size_t phase = 0; phase < phases[index].size(); ++phase) {
      PackPhase(*architecture, layer, phase, weights.convolutions[index - 1],
                phases[index][phase]);
    }
  }

  const int depth = architecture->layers.back().channels + 2;
  readouts.resize(architecture->shape.outputs);
  for (int64_t output = 0; output < std::ssize(readouts); ++output) {
    const Segment segment = {output * depth, depth};
    readouts[output].Pack(weights.readout, nullptr, architecture->width,
                          {&segment, 1}, Finish::kStore, /*bfloat16=*/false);
  }
}

}  // namespace np
