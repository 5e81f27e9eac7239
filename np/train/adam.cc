#include "np/train/adam.h"

#include <ATen/Parallel.h>
#include <ATen/ops/_fused_adam.h>
#include <ATen/ops/add.h>
#include <ATen/ops/scalar_tensor.h>
#include <ATen/ops/zeros.h>
#include <ATen/ops/zeros_like.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "np/core/parallel.h"
#include "np/core/ranks.h"

namespace np {
namespace {

// In learning rates. Adam's own steps are about 1, but a new basis can put a
// large mean where the mean square is still 0.
constexpr double kMaxMove = 10;

// Keeps each gradient aligned to a cache line.
int64_t Padded(const at::Tensor& parameter) {
  return at::divup(parameter.numel(), 16) * 16;
}

}  // namespace

Adam::Adam(std::vector<at::Tensor> parameters, double max_gradient_norm,
           int soap_interval, at::Device device)
    : parameters_(std::move(parameters)),
      steps_(at::scalar_tensor(0, at::device(device).dtype(at::kFloat))),
      max_gradient_norm_(max_gradient_norm),
      soap_interval_(soap_interval) {
  int64_t size = 0;
  for (const at::Tensor& parameter : parameters_) size += Padded(parameter);
  all_gradients_ = at::zeros({size}, steps_.options());
  int64_t first = 0;
  for (const at::Tensor& parameter : parameters_) {
    gradients_.push_back(
        all_gradients_.narrow(0, first, parameter.numel()).view_as(parameter));
    first += Padded(parameter);
    first_moments_.push_back(at::zeros_like(parameter));
    second_moments_.push_back(at::zeros_like(parameter));
    if (soap_interval_ > 0) bases_.emplace_back(parameter.detach());
  }
}

bool Adam::Step(std::span<const Gradients> shards, double learning_rate) {
  ParallelEach(std::ssize(parameters_), [&](int64_t i) {
    at::Tensor sum;
    for (const Gradients& shard : shards) {
      if (!shard[i].defined()) continue;
      sum =
          sum.defined() ? at::add_out(gradients_[i], sum, shard[i]) : shard[i];
    }
    sum.defined() ? gradients_[i].copy_(sum) : gradients_[i].zero_();
  });
  if (ThisRun().count > 1) {
    const at::Tensor host = all_gradients_.cpu();
    SumOverRanks(std::span(host.data_ptr<float>(), host.numel()));
    all_gradients_.copy_(host);
  }
  const double norm =
      std::sqrt(all_gradients_.dot(all_gradients_).item<double>());
  if (!std::isfinite(norm)) return false;

  steps_.add_(1);
  const double excess = std::max(1.0, norm / max_gradient_norm_);
  if (bases_.empty()) {
    const int64_t count = std::ssize(parameters_);
    const at::Tensor divisor = at::scalar_tensor(excess, steps_.options());
    const int64_t at_once = at::get_num_threads() == 1 ? count : 1;
    ParallelEach(count / at_once, [&](int64_t i) {
      Move(at::TensorList(parameters_).slice(i * at_once, at_once),
           at::TensorList(gradients_).slice(i * at_once, at_once), i * at_once,
           learning_rate, divisor);
    });
  } else {
    MoveInEigenbases(learning_rate, excess);
  }
  // The fused step does not count as a change, and models cache by that count.
  for (const at::Tensor& parameter : parameters_) {
    parameter.unsafeGetTensorImpl()->bump_version();
  }
  return true;
}

NamedTensors Adam::State() const {
  NamedTensors state = {{"steps", steps_}};
  for (size_t i = 0; i < parameters_.size(); ++i) {
    state.merge(WithPrefix(
        absl::StrCat(i, "."),
        {{"mean", first_moments_[i]}, {"square", second_moments_[i]}}));
    if (bases_.empty()) continue;
    state.merge(WithPrefix(absl::StrCat(i, "."), bases_[i].State()));
  }
  return state;
}

void Adam::MoveInEigenbases(double learning_rate, double divisor) {
  const auto step = steps_.item<int64_t>();
  ParallelEach(std::ssize(parameters_), [&](int64_t i) {
    const at::Tensor move = at::zeros_like(gradients_[i]);
    Move(move, bases_[i].Observe(gradients_[i].div_(divisor)), i, learning_rate,
         std::nullopt);
    const double most = kMaxMove * learning_rate;
    parameters_[i].add_(bases_[i].Restore(move.clamp_(-most, most)));
    if (step == 1 || step % soap_interval_ == 0) {
      bases_[i].Refresh(first_moments_[i]);
    }
  });
}

void Adam::Move(at::TensorList values, at::TensorList gradients, int64_t first,
                double learning_rate,
                const std::optional<at::Tensor>& divisor) const {
  // A basis that turns soon outdates the mean square.
  const double beta2 = bases_.empty() ? 0.999 : 0.95;
  at::_fused_adam_(values, gradients,
                   at::TensorList(first_moments_).slice(first, values.size()),
                   at::TensorList(second_moments_).slice(first, values.size()),
                   /*max_exp_avg_sqs=*/{}, std::vector(values.size(), steps_),
                   learning_rate, /*beta1=*/0.9, beta2, /*weight_decay=*/0,
                   /*eps=*/1e-8,
                   /*amsgrad=*/false, /*maximize=*/false, divisor);
}

}  // namespace np
