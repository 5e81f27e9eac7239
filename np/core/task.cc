#include "np/core/task.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/full.h>
#include <ATen/ops/zeros.h>

#include <algorithm>
#include <cmath>

namespace np {
namespace {

Points Pad(std::span<const TaskData> tasks, PointList TaskData::* part,
           int input_dims) {
  int64_t size = 0;
  for (const TaskData& task : tasks) size = std::max(size, (task.*part).size());
  const int64_t count = std::ssize(tasks);
  Points points = {{at::zeros({count, size, input_dims}, at::kDouble),
                    at::full({count, size}, kPadding, at::kLong)},
                   at::zeros({count, size}, at::kDouble)};
  for (int64_t b = 0; b < count; ++b) {
    const PointList& list = tasks[b].*part;
    TORCH_CHECK(std::ssize(list.x) == list.size() * input_dims &&
                    std::ssize(list.channel) == list.size(),
                "Batch: ", list.size(), " values in ", input_dims,
                " dimensions came with ", list.x.size(), " coordinates and ",
                list.channel.size(), " channels");
    std::ranges::copy(
        list.x, points.inputs.x.data_ptr<double>() + b * size * input_dims);
    int64_t* channel = points.inputs.channel.data_ptr<int64_t>() + b * size;
    double* y = points.y.data_ptr<double>() + b * size;
    for (int64_t n = 0; n < list.size(); ++n) {
      if (std::isnan(list.y[n])) continue;
      channel[n] = list.channel[n];
      y[n] = list.y[n];
    }
  }
  return points;
}

}  // namespace

Inputs Inputs::Select(const at::Tensor& indices) const {
  return {x.index_select(0, indices), channel.index_select(0, indices)};
}

Inputs Inputs::Slice(int64_t first, int64_t count) const {
  return {x.narrow(1, first, count), channel.narrow(1, first, count)};
}

Inputs Inputs::Reorder(const at::Tensor& order) const {
  return {x.take_along_dim(order.unsqueeze(2), 1), channel.gather(1, order)};
}

Points Points::Select(const at::Tensor& indices) const {
  return {inputs.Select(indices), y.index_select(0, indices.to(y.device()))};
}

Points Points::Slice(int64_t first, int64_t count) const {
  return {inputs.Slice(first, count), y.narrow(1, first, count)};
}

Points Points::Reorder(const at::Tensor& order) const {
  return {inputs.Reorder(order), y.gather(1, order)};
}

Points Join(const Points& first, const Points& second) {
  return {{at::cat({first.inputs.x, second.inputs.x}, 1),
           at::cat({first.inputs.channel, second.inputs.channel}, 1)},
          at::cat({first.y.to(second.y.device()), second.y}, 1)};
}

Task Batch(std::span<const TaskData> tasks, int input_dims) {
  return {Pad(tasks, &TaskData::context, input_dims),
          Pad(tasks, &TaskData::targets, input_dims)};
}

std::vector<double> ToVector(const at::Tensor& tensor) {
  const at::Tensor dense = tensor.contiguous();
  const double* values = dense.const_data_ptr<double>();
  return {values, values + dense.numel()};
}

}  // namespace np
