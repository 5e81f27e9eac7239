#include "np/core/random_tensor.h"

#include <ATen/ops/empty.h>
#include <c10/util/accumulate.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <span>

namespace np {
namespace {

constexpr int64_t kMaxParameters = 100'000'000;

thread_local std::optional<int64_t> parameters_left;

at::Tensor EmptyParameter(at::IntArrayRef sizes) {
  if (parameters_left) {
    *parameters_left -= c10::multiply_integers(sizes);
    TORCH_CHECK(*parameters_left >= 0, "the model has more than ",
                kMaxParameters, " parameters, which is the limit");
  }
  return at::empty(sizes, at::kFloat);
}

}  // namespace

at::Tensor Normals(Streams streams, int64_t count) {
  const at::Tensor normals =
      at::empty({std::ssize(streams), count}, at::kDouble);
  double* row = normals.data_ptr<double>();
  for (Random stream : streams) {
    stream.FillNormal(std::span(row, count));
    row += count;
  }
  return normals;
}

at::Tensor RandomOrder(const Inputs& targets, Streams streams) {
  at::Tensor orders = at::empty({targets.tasks(), targets.size()}, at::kLong);
  const auto channel = targets.channel.accessor<int64_t, 2>();
  for (int64_t b = 0; b < targets.tasks(); ++b) {
    const std::span order(orders.data_ptr<int64_t>() + b * targets.size(),
                          targets.size());
    std::ranges::iota(order, 0);
    const auto padding = std::ranges::stable_partition(
        order, [&](int64_t n) { return channel[b][n] != kPadding; });
    Shuffle(std::span(order.begin(), padding.begin()),
            streams[b].Fork("order"));
  }
  return orders;
}

at::Tensor UniformParameter(at::IntArrayRef sizes, int64_t fan_in,
                            Random random) {
  const at::Tensor parameter = EmptyParameter(sizes);
  const double bound = 1 / std::sqrt(fan_in);
  for (float& value :
       std::span(parameter.data_ptr<float>(), parameter.numel())) {
    value = random.Uniform(-bound, bound);
  }
  return parameter.requires_grad_();
}

at::Tensor ZeroParameter(at::IntArrayRef sizes) {
  return EmptyParameter(sizes).zero_().requires_grad_();
}

ParameterLimit::ParameterLimit() { parameters_left = kMaxParameters; }

ParameterLimit::~ParameterLimit() { parameters_left.reset(); }

}  // namespace np
