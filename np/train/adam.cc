#include "np/train/adam.h"

#include <ATen/ops/_fused_adam.h>
#include <ATen/ops/add.h>
#include <ATen/ops/scalar_tensor.h>
#include <ATen/ops/zeros_like.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "np/core/parallel.h"

namespace np {

Adam::Adam(std::vector<at::Tensor> parameters, double max_gradient_norm)
    : parameters_(std::move(parameters)),
      steps_(at::scalar_tensor(0, at::kFloat)),
      max_gradient_norm_(max_gradient_norm) {
  for (const at::Tensor& parameter : parameters_) {
    gradients_.push_back(at::zeros_like(parameter));
    first_moments_.push_back(at::zeros_like(parameter));
    second_moments_.push_back(at::zeros_like(parameter));
  }
}

bool Adam::Step(std::span<const Gradients> shards, double learning_rate) {
  std::vector<double> squares(parameters_.size());
  ParallelEach(std::ssize(parameters_), [&](int64_t i) {
    at::Tensor sum;
    for (const Gradients& shard : shards) {
      if (!shard[i].defined()) continue;
      sum =
          sum.defined() ? at::add_out(gradients_[i], sum, shard[i]) : shard[i];
    }
    const at::Tensor flat =
        (sum.defined() ? gradients_[i].copy_(sum) : gradients_[i].zero_())
            .view(-1);
    squares[i] = flat.dot(flat).item<double>();
  });
  const double norm =
      std::sqrt(std::accumulate(squares.begin(), squares.end(), 0.0));
  if (!std::isfinite(norm)) return false;

  steps_.add_(1);
  const at::Tensor divisor =
      at::scalar_tensor(std::max(1.0, norm / max_gradient_norm_), at::kFloat);
  ParallelEach(std::ssize(parameters_), [&](int64_t i) {
    at::_fused_adam_(
        parameters_[i], gradients_[i], first_moments_[i], second_moments_[i],
        /*max_exp_avg_sqs=*/{}, steps_, learning_rate, /*beta1=*/0.9,
        /*beta2=*/0.999, /*weight_decay=*/0, /*eps=*/1e-8,
        /*amsgrad=*/false, /*maximize=*/false, divisor);
    // The fused step does not count as a change, and models cache by that
    // count.
    parameters_[i].unsafeGetTensorImpl()->bump_version();
  });
  return true;
}

}  // namespace np
