#include "np/models/layers/architecture.h"

#include <ranges>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"

namespace np {
namespace {

std::vector<Layer> UNet(const ConvNetworkOptions& options, int input_channels) {
  std::vector<Layer> layers = {{.channels = input_channels}};
  for (int level = 1; level <= options.levels(); ++level) {
    layers.push_back({.inputs = {level - 1},
                      .channels = options.channels(),
                      .level = level,
                      .pooled = level <= options.pooled_levels()});
  }
  for (int level = options.levels(); level >= 1; --level) {
    std::vector<int> inputs = {level};  // The skip.
    if (level < options.levels()) inputs.push_back(std::ssize(layers) - 1);
    layers.push_back({.inputs = inputs,
                      .channels = options.channels(),
                      .level = level - 1,
                      .up = true});
  }
  // The first convolution reads the data itself, which needs every digit.
  for (Layer& layer : layers | std::views::drop(2)) {
    layer.bfloat16 = options.bfloat16();
  }
  return layers;
}

}  // namespace

absl::StatusOr<Architecture> Architecture::Create(
    const ConvNetworkOptions& options, const Shape& shape, int width) {
  if (options.kernel() % 2 == 0) {
    return absl::InvalidArgumentError(
        absl::StrCat("kernel is ", options.kernel(), ", but must be odd"));
  }
  ABSL_ASSIGN_OR_RETURN(const Lattice lattice,
                        Lattice::Create(options, shape.input_dims));
  return Architecture{.lattice = lattice,
                      .shape = shape,
                      .width = width,
                      .kernel = options.kernel(),
                      .layers = UNet(options, 2 * shape.channels())};
}

int Architecture::InputChannels(const Layer& layer) const {
  int channels = 0;
  for (const int input : layer.inputs) channels += layers[input].channels;
  return channels;
}

}  // namespace np
