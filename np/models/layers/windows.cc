#include "np/models/layers/windows.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <span>

namespace np {
namespace {

// In length scales. A Gaussian is below 1e-13 there.
constexpr double kReach = 8;
// A GPU plans its convolutions anew for each size, so edges are rounded out.
constexpr double kGrain = 16;
constexpr double kMaxCells = 1 << 26;

Span Hull(Span a, Span b) {
  if (a.size() == 0) return b;
  return {std::min(a.first, b.first), std::max(a.end, b.end)};
}

Span Overlap(Span a, Span b) {
  return {std::max(a.first, b.first), std::min(a.end, b.end)};
}

}  // namespace

Box Overlap(const Box& a, const Box& b) {
  return {Overlap(a.y, b.y), Overlap(a.x, b.x)};
}

Box BoxAround(const Lattice& lattice, const Inputs& inputs, double log_scale,
              const Box& bounds) {
  const at::Tensor x = inputs.x.contiguous();
  const at::Tensor channel = inputs.channel.contiguous();
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  std::array<double, 2> lowest = {kInfinity, kInfinity};
  std::array<double, 2> highest = {-kInfinity, -kInfinity};
  const double* input = x.const_data_ptr<double>();
  for (const int64_t c :
       std::span(channel.const_data_ptr<int64_t>(), channel.numel())) {
    const std::array<double, 2> cell = lattice.Locate(input);
    input += lattice.dims();
    if (c == kPadding) continue;
    for (const int axis : {0, 1}) {
      lowest[axis] = std::min(lowest[axis], cell[axis]);
      highest[axis] = std::max(highest[axis], cell[axis]);
    }
  }
  const double reach = kReach * std::exp(log_scale) * lattice.points_per_unit();
  TORCH_CHECK(std::isfinite(reach), "a length scale is not finite");
  const auto span = [&](int axis, Span limit) -> Span {
    if (lowest[axis] > highest[axis]) {
      lowest[axis] = highest[axis] = (limit.first + limit.end) / 2.0;
    }
    const int64_t first =
        std::clamp<double>(kGrain * std::floor((lowest[axis] - reach) / kGrain),
                           limit.first, limit.end - 1);
    const int64_t end =
        std::clamp<double>(kGrain * std::ceil((highest[axis] + reach) / kGrain),
                           first + 1, limit.end);
    return {first, end};
  };
  return {span(0, bounds.y), span(1, bounds.x)};
}

Box InputBox(const Architecture& architecture, const Layer& layer,
             const Box& box) {
  const int pad = architecture.kernel / 2;
  const auto read = [&](Span span) -> Span {
    // Going up, input i reaches the outputs 2 i - pad to 2 i + pad.
    if (layer.up) {
      return {(span.first - pad + 1) >> 1, ((span.end - 1 + pad) >> 1) + 1};
    }
    return {2 * span.first - pad, 2 * span.end + pad - (layer.pooled ? 0 : 1)};
  };
  return {architecture.lattice.dims() == 2 ? read(box.y) : box.y, read(box.x)};
}

std::vector<Box> BoxesNeeded(const Architecture& architecture, const Box& last,
                             int64_t tasks) {
  std::vector<Box> boxes(architecture.layers.size());
  boxes.back() = last;
  for (size_t index = boxes.size() - 1; index > 0; --index) {
    const Layer& layer = architecture.layers[index];
    for (const int input : layer.inputs) {
      const Box read = Overlap(
          InputBox(architecture, layer, boxes[index]),
          architecture.lattice.Bounds(architecture.layers[input].level));
      boxes[input] = {Hull(boxes[input].y, read.y),
                      Hull(boxes[input].x, read.x)};
    }
  }
  const double cells = 1.0 * tasks * boxes[0].y.size() * boxes[0].x.size();
  TORCH_CHECK(cells <= kMaxCells, "the targets of a batch span ", cells,
              " cells, and the limit for a dense pass is ", kMaxCells);
  return boxes;
}

}  // namespace np
