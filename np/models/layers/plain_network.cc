#include "np/models/layers/plain_network.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/avg_pool2d.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/convolution.h>
#include <ATen/ops/einsum.h>
#include <ATen/ops/ones.h>
#include <ATen/ops/stack.h>

#include <cmath>
#include <vector>

namespace np {
namespace {

// The inputs at the grid's cells along one dimension. On an unbounded lattice
// the grid reaches so far past `x` that its zero padding cannot be felt there.
at::Tensor GridAxis(const Architecture& architecture,
                    const NetworkWeights& weights, const at::Tensor& x,
                    int dim) {
  const Lattice& lattice = architecture.lattice;
  const double unit = lattice.points_per_unit();
  Span cells =
      dim + 1 < lattice.dims() ? lattice.Bounds(0).y : lattice.Bounds(0).x;
  if (!lattice.finite()) {
    const double coarsest = std::exp2(architecture.layers.size() / 2);
    const double margin =
        (architecture.kernel + 1) * coarsest +
        8 * unit * weights.decoder_log_scale.exp().item<double>();
    cells.first =
        coarsest *
        std::floor((x.min().item<double>() * unit - margin) / coarsest);
    cells.end = coarsest *
                std::ceil((x.max().item<double>() * unit + margin) / coarsest);
  }
  return at::arange(cells.first, cells.end, x.options())
      .div(unit)
      .add(lattice.origin(dim));
}

// Gaussian weights are a product over dimensions: [B, N, height] and
// [B, N, width] of the grid, whose height is 1 for one input dimension.
std::vector<at::Tensor> Weights(const Inputs& inputs,
                                const std::vector<at::Tensor>& axes,
                                const at::Tensor& log_scale) {
  std::vector<at::Tensor> weights;
  if (axes.size() == 1) {
    weights.push_back(at::ones({1, 1, 1}, log_scale.options()));
  }
  for (size_t dim = 0; dim < axes.size(); ++dim) {
    const at::Tensor distance =
        inputs.x.narrow(2, dim, 1).sub(axes[dim]).to(log_scale.dtype());
    weights.push_back(distance.div(log_scale.exp()).square().mul(-0.5).exp());
  }
  return weights;
}

at::Tensor Encode(const NetworkWeights& weights, const Points& context,
                  const std::vector<at::Tensor>& axes) {
  std::vector<at::Tensor> channels;
  for (int64_t c = 0; c < weights.encoder_log_scales.size(0); ++c) {
    const auto w = Weights(context.inputs, axes, weights.encoder_log_scales[c]);
    const auto spread = [&](const at::Tensor& values) {
      return w[0].mul(values.to(w[0].dtype()).unsqueeze(2)).mT().bmm(w[1]);
    };
    const at::Tensor mask = context.inputs.channel.eq(c);
    const at::Tensor density = spread(mask);
    channels.push_back(density);
    channels.push_back(
        spread(context.y.mul(mask)).div(density.add(kDensityOffset)));
  }
  return at::stack(channels, 1);
}

at::Tensor Convolve(const Architecture& architecture, const Layer& layer,
                    const NetworkWeights::Affine& affine,
                    const at::Tensor& input) {
  const auto per_axis = [&](int64_t value, int64_t flat) {
    return std::vector{architecture.lattice.dims() == 2 ? value : flat, value};
  };
  const at::Tensor weight = (layer.up ? affine.weight.permute({1, 2, 0})
                                      : affine.weight.permute({2, 1, 0}))
                                .unflatten(2, per_axis(architecture.kernel, 1));
  const at::Tensor output = at::convolution(
      input, weight, affine.bias, /*stride=*/per_axis(layer.pooled ? 1 : 2, 1),
      /*padding=*/per_axis(architecture.kernel / 2, 0), /*dilation=*/{1, 1},
      /*transposed=*/layer.up, /*output_padding=*/per_axis(layer.up, 0),
      /*groups=*/1);
  return (layer.pooled ? at::avg_pool2d(output, per_axis(2, 1)) : output)
      .relu();
}

}  // namespace

at::Tensor PlainFeatures(const Architecture& architecture,
                         const NetworkWeights& weights, const Points& context,
                         const Inputs& targets) {
  std::vector<at::Tensor> axes;
  axes.reserve(architecture.lattice.dims());
  for (int dim = 0; dim < architecture.lattice.dims(); ++dim) {
    axes.push_back(
        GridAxis(architecture, weights, targets.x.select(2, dim), dim));
  }

  std::vector<at::Tensor> outputs = {Encode(weights, context, axes)};
  for (size_t index = 1; index < architecture.layers.size(); ++index) {
    const Layer& layer = architecture.layers[index];
    std::vector<at::Tensor> inputs;
    inputs.reserve(layer.inputs.size());
    for (const int input : layer.inputs) inputs.push_back(outputs[input]);
    outputs.push_back(Convolve(architecture, layer,
                               weights.convolutions[index - 1],
                               at::cat(inputs, 1)));
  }
  const at::Tensor grid = outputs.back()
                              .movedim(1, 3)
                              .matmul(weights.final.weight)
                              .add(weights.final.bias);

  const auto w = Weights(targets, axes, weights.decoder_log_scale);
  at::Tensor features =
      at::einsum("bnx,byxc->bnyc", {w[1], grid}).mul(w[0].unsqueeze(3)).sum(2);
  if (weights.linear.weight.defined()) {
    features = features.matmul(weights.linear.weight).add(weights.linear.bias);
  }
  const at::Tensor output =
      targets.channel.clamp_min(0).unsqueeze(2).unsqueeze(3);
  return features.unflatten(2, {-1, architecture.width})
      .take_along_dim(output, 2)
      .squeeze(2)
      .mul(targets.Mask().unsqueeze(2));
}

}  // namespace np
