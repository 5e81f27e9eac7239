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

at::Tensor Apply(const at::Tensor& input, const NetworkWeights::Affine& map) {
  return at::linear(input, map.weight.t(), map.bias);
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

}  // namespace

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

std::vector<at::Tensor> AxisWeights(const Lattice& lattice, const at::Tensor& x,
                                    const Box& box, const at::Tensor& log_scale,
                                    at::Device device) {
  const double unit = lattice.points_per_unit();
  const at::Tensor rate =
      To(device, log_scale.mul(-2).exp().mul(-0.5 / (unit * unit)));
  std::vector<at::Tensor> weights;
  for (int dim = 0; dim < lattice.dims(); ++dim) {
    const Span span = dim + 1 < lattice.dims() ? box.y : box.x;
    const at::Tensor at_cell =
        To(device, x.narrow(2, dim, 1).sub(lattice.origin(dim)).mul(unit));
    const at::Tensor distance =
        at_cell.sub(at::arange(span.first, span.end, at_cell.options()));
    weights.push_back(distance.to(rate.dtype()).square_().mul(rate).exp());
  }
  return weights;
}

std::vector<Box> BoxesFor(const Architecture& architecture,
                          const NetworkWeights& weights,
                          const Inputs& targets) {
  const Lattice& lattice = architecture.lattice;
  return BoxesNeeded(
      architecture,
      BoxAround(lattice, targets, weights.decoder_log_scale.item<double>(),
                lattice.Bounds(0)),
      targets.tasks());
}

Patch PlainEncode(const Lattice& lattice, const NetworkWeights& weights,
                  const Points& context, const Box& bounds) {
  const at::Tensor& log_scales = weights.encoder_log_scales;
  const Box box = BoxAround(lattice, context.inputs,
                            log_scales.max().item<double>(), bounds);
  const at::Tensor is_channel = context.inputs.channel.unsqueeze(2)
                                    .eq(at::arange(log_scales.size(0)))
                                    .to(log_scales.dtype());
  const at::Tensor ones = To(weights.device(), is_channel);
  const at::Tensor y = To(weights.device(), context.y.to(ones.dtype()));
  // [B, N, 2 channels]: each channel's ones, then each one's values.
  const at::Tensor sources = at::cat({ones, ones.mul(y.unsqueeze(2))}, 2);
  const at::Tensor own_scales =
      log_scales.size(0) == 1
          ? log_scales
          : To(log_scales.device(), is_channel).matmul(log_scales).unsqueeze(2);
  const std::vector<at::Tensor> w =
      AxisWeights(lattice, context.inputs.x, box, own_scales, weights.device());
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

Patch PlainUNet(const Architecture& architecture, const NetworkWeights& weights,
                const Patch& input, const std::vector<Box>& boxes) {
  std::vector<Patch> patches = {input};
  for (size_t index = 1; index < architecture.layers.size(); ++index) {
    const Layer& layer = architecture.layers[index];
    const Box read = InputBox(architecture, layer, boxes[index]);
    std::vector<at::Tensor> inputs;
    inputs.reserve(layer.inputs.size());
    for (const int source : layer.inputs) {
      inputs.push_back(Window(patches[source], read));
    }
    const Patch joined = {inputs.size() == 1 ? inputs[0] : at::cat(inputs, 1),
                          read};
    patches.push_back(
        {Convolve(architecture, layer, weights.convolutions[index - 1], joined,
                  boxes[index]),
         boxes[index]});
  }
  return patches.back();
}

at::Tensor CellFeatures(const NetworkWeights& weights, const Patch& last) {
  const at::Tensor cells =
      Apply(last.values.permute({0, 2, 3, 1}), weights.final);
  return weights.linear.weight.defined() ? Apply(cells, weights.linear) : cells;
}

at::Tensor PlainDecode(const Architecture& architecture,
                       const NetworkWeights& weights, const Patch& last,
                       const Inputs& targets) {
  // [B, width, height, channels]
  const at::Tensor grid =
      Apply(last.values.permute({0, 3, 2, 1}), weights.final);
  const std::vector<at::Tensor> w =
      AxisWeights(architecture.lattice, targets.x, last.box,
                  weights.decoder_log_scale, weights.device());
  at::Tensor features = w.back().bmm(grid.flatten(2));
  if (w.size() == 2) {
    features = features.unflatten(2, {last.box.y.size(), -1})
                   .mul(w[0].unsqueeze(3))
                   .sum(2);
  }
  if (weights.linear.weight.defined()) {
    features = Apply(features, weights.linear);
  }
  const at::Tensor is_output = targets.channel.unsqueeze(2)
                                   .eq(at::arange(architecture.shape.outputs))
                                   .to(features.dtype());
  return features.unflatten(2, {architecture.shape.outputs, architecture.width})
      .mul(To(features.device(), is_output).unsqueeze(3))
      .sum(2);
}

at::Tensor PlainFeatures(const Architecture& architecture,
                         const NetworkWeights& weights, const Points& context,
                         const Inputs& targets) {
  const std::vector<Box> boxes = BoxesFor(architecture, weights, targets);
  const Patch first =
      PlainEncode(architecture.lattice, weights, context, boxes[0]);
  return PlainDecode(architecture, weights,
                     PlainUNet(architecture, weights, first, boxes), targets);
}

}  // namespace np
