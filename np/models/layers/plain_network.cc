#include "np/models/layers/plain_network.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/avg_pool2d.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/convolution.h>
#include <ATen/ops/linear.h>

#include <algorithm>
#include <vector>

#include "np/core/device.h"
#include "np/models/layers/windows.h"

namespace np {
namespace {

// A layer's values, [B, channels, height, width], which are zero elsewhere.
struct Patch {
  at::Tensor values;
  Box box;
};

// Cuts a patch down, or pads it, to a box that it overlaps.
at::Tensor Window(const Patch& patch, const Box& box) {
  const Box both = Overlap(patch.box, box);
  at::Tensor values = patch.values;
  std::vector<int64_t> padding;
  for (const auto& [dim, axis] : {std::pair{3, &Box::x}, {2, &Box::y}}) {
    const Span kept = both.*axis;
    if (kept.size() != values.size(dim)) {
      values =
          values.narrow(dim, kept.first - (patch.box.*axis).first, kept.size());
    }
    padding.push_back(kept.first - (box.*axis).first);
    padding.push_back((box.*axis).end - kept.end);
  }
  return std::ranges::count(padding, 0) == 4
             ? values
             : at::constant_pad_nd(values, padding);
}

// Gaussian weights are a product over dimensions. This gives [B, N, cells] for
// each dimension of the box, from length scales [B, N, 1] or [1].
std::vector<at::Tensor> Weights(const Lattice& lattice, const at::Tensor& x,
                                const Box& box, const at::Tensor& log_scale) {
  const double unit = lattice.points_per_unit();
  const at::Tensor rate = log_scale.mul(-2).exp().mul(-0.5 / (unit * unit));
  std::vector<at::Tensor> weights;
  for (int dim = 0; dim < lattice.dims(); ++dim) {
    const Span span = dim + 1 < lattice.dims() ? box.y : box.x;
    const at::Tensor at_cell = To(
        rate.device(), x.narrow(2, dim, 1).sub(lattice.origin(dim)).mul(unit));
    const at::Tensor distance =
        at_cell.sub(at::arange(span.first, span.end, at_cell.options()));
    weights.push_back(distance.to(rate.dtype()).square_().mul(rate).exp());
  }
  return weights;
}

Patch Encode(const Lattice& lattice, const at::Tensor& log_scales,
             const Points& context, const Box& box) {
  const at::Tensor is_channel = context.inputs.channel.unsqueeze(2)
                                    .eq(at::arange(log_scales.size(0)))
                                    .to(log_scales.dtype());
  // [B, N, 2 channels]: each channel's ones, then each one's values.
  const at::Tensor sources = To(
      log_scales.device(),
      at::cat({is_channel,
               is_channel.mul(context.y.unsqueeze(2).to(is_channel.dtype()))},
              2));
  const std::vector<at::Tensor> w =
      Weights(lattice, context.inputs.x, box,
              sources.chunk(2, 2)[0].matmul(log_scales).unsqueeze(2));
  at::Tensor lines = sources.unsqueeze(2);
  if (w.size() == 2) lines = lines.mul(w[0].unsqueeze(3));
  const std::vector<at::Tensor> sums = w.back()
                                           .mT()
                                           .bmm(lines.flatten(2))
                                           .unflatten(2, {box.y.size(), -1})
                                           .transpose(1, 2)
                                           .chunk(2, 3);
  const at::Tensor means = sums[1].div(sums[0].add(kDensityOffset));
  return {at::cat({sums[0].unsqueeze(4), means.unsqueeze(4)}, 4)
              .flatten(3)
              .permute({0, 3, 1, 2}),
          box};
}

// The layer's values on `box`, from `input` on InputBox().
at::Tensor Convolve(const Architecture& architecture, const Layer& layer,
                    const NetworkWeights::Affine& affine, const Patch& input,
                    const Box& box) {
  const bool plane = architecture.lattice.dims() == 2;
  const auto per_axis = [&](int64_t value, int64_t flat) {
    return std::vector{plane ? value : flat, value};
  };
  const at::Tensor weight = (layer.up ? affine.weight.permute({1, 2, 0})
                                      : affine.weight.permute({2, 1, 0}))
                                .unflatten(2, per_axis(architecture.kernel, 1))
                                .contiguous(at::MemoryFormat::ChannelsLast);
  const at::Tensor output = at::convolution(
      input.values, weight, affine.bias,
      /*stride=*/per_axis(layer.pooled ? 1 : 2, 1), /*padding=*/{0, 0},
      /*dilation=*/{1, 1}, /*transposed=*/layer.up, /*output_padding=*/{0, 0},
      /*groups=*/1);
  if (layer.pooled) return at::avg_pool2d(output, per_axis(2, 1)).relu();
  if (!layer.up) return output.relu();
  const auto reached = [&](Span span) {
    const int pad = architecture.kernel / 2;
    return Span{2 * span.first - pad, 2 * span.end - 1 + pad};
  };
  return Window({output,
                 {plane ? reached(input.box.y) : box.y, reached(input.box.x)}},
                box)
      .relu();
}

at::Tensor Decode(const Architecture& architecture,
                  const NetworkWeights& weights, const Patch& last,
                  const Inputs& targets) {
  const auto map = [](const at::Tensor& in, const NetworkWeights::Affine& by) {
    return at::linear(in, by.weight.t(), by.bias);
  };
  // [B, width, height, channels]
  const at::Tensor grid = map(last.values.permute({0, 3, 2, 1}), weights.final);
  const std::vector<at::Tensor> w = Weights(
      architecture.lattice, targets.x, last.box, weights.decoder_log_scale);
  at::Tensor features = w.back().bmm(grid.flatten(2));
  if (w.size() == 2) {
    features = features.unflatten(2, {last.box.y.size(), -1})
                   .mul(w[0].unsqueeze(3))
                   .sum(2);
  }
  if (weights.linear.weight.defined()) features = map(features, weights.linear);
  const at::Tensor is_output = targets.channel.unsqueeze(2)
                                   .eq(at::arange(architecture.shape.outputs))
                                   .to(features.dtype());
  return features.unflatten(2, {architecture.shape.outputs, architecture.width})
      .mul(To(features.device(), is_output).unsqueeze(3))
      .sum(2);
}

}  // namespace

at::Tensor PlainFeatures(const Architecture& architecture,
                         const NetworkWeights& weights, const Points& context,
                         const Inputs& targets) {
  const Lattice& lattice = architecture.lattice;
  const at::Tensor log_scales = at::cat({weights.decoder_log_scale.detach(),
                                         weights.encoder_log_scales.detach()})
                                    .cpu();
  const std::vector<Box> boxes =
      BoxesNeeded(architecture,
                  BoxAround(lattice, targets, log_scales[0].item<double>(),
                            lattice.Bounds(0)),
                  targets.tasks());
  std::vector<Patch> patches = {
      Encode(lattice, weights.encoder_log_scales, context,
             BoxAround(lattice, context.inputs,
                       log_scales.slice(0, 1).max().item<double>(), boxes[0]))};
  for (size_t index = 1; index < architecture.layers.size(); ++index) {
    const Layer& layer = architecture.layers[index];
    const Box read = InputBox(architecture, layer, boxes[index]);
    std::vector<at::Tensor> inputs;
    inputs.reserve(layer.inputs.size());
    for (const int input : layer.inputs) {
      inputs.push_back(Window(patches[input], read));
    }
    const Patch joined = {inputs.size() == 1 ? inputs[0] : at::cat(inputs, 1),
                          read};
    patches.push_back(
        {Convolve(architecture, layer, weights.convolutions[index - 1], joined,
                  boxes[index]),
         boxes[index]});
  }
  return Decode(architecture, weights, patches.back(), targets);
}

}  // namespace np
