#include "np/train/eigenbasis.h"

#include <ATen/ops/eye.h>
#include <ATen/ops/linalg_eigh.h>

#include <cstdint>
#include <tuple>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"

namespace np {
namespace {

constexpr int64_t kMaxAxis = 512;
constexpr double kDecay = 0.99;

// Multiplies each axis by the matrix that `matrix(axis, rows)` gives, if any.
// `rows` has the tensor so far, with that axis last. A product moves the first
// axis to the end, so a full round needs no copy.
at::Tensor AlongEachAxis(
    const at::Tensor& tensor,
    absl::FunctionRef<at::Tensor(int64_t, const at::Tensor&)> matrix) {
  if (tensor.dim() < 2 || tensor.numel() == 0) return tensor;
  at::Tensor result = tensor;
  for (int64_t axis = 0; axis < tensor.dim(); ++axis) {
    result = result.reshape({tensor.size(axis), -1}).t();
    const at::Tensor factor = matrix(axis, result);
    if (factor.defined()) result = result.mm(factor);
  }
  return result.contiguous().view(tensor.sizes());
}

}  // namespace

Eigenbasis::Eigenbasis(const at::Tensor& parameter)
    : moments_(parameter.dim()), vectors_(parameter.dim()) {
  for (int64_t axis = 0; axis < parameter.dim(); ++axis) {
    if (parameter.dim() < 2 || parameter.size(axis) > kMaxAxis) continue;
    vectors_[axis] = at::eye(parameter.size(axis), parameter.options());
    moments_[axis] = vectors_[axis].mul(0);
  }
}

at::Tensor Eigenbasis::Observe(const at::Tensor& gradient) {
  // Rotating the other axes leaves an axis's moments as they are.
  return AlongEachAxis(gradient, [&](int64_t axis, const at::Tensor& rows) {
    if (moments_[axis].defined()) moments_[axis].addmm_(rows.t(), rows, kDecay);
    return vectors_[axis];
  });
}

at::Tensor Eigenbasis::Restore(const at::Tensor& rotated) const {
  return AlongEachAxis(rotated, [&](int64_t axis, const at::Tensor& /*rows*/) {
    return vectors_[axis].defined() ? vectors_[axis].t() : at::Tensor();
  });
}

NamedTensors Eigenbasis::State() const {
  NamedTensors state;
  for (size_t axis = 0; axis < vectors_.size(); ++axis) {
    if (!vectors_[axis].defined()) continue;
    state[absl::StrCat("moments.", axis)] = moments_[axis];
    state[absl::StrCat("vectors.", axis)] = vectors_[axis];
  }
  return state;
}

void Eigenbasis::Refresh(const at::Tensor& mean) {
  const at::Tensor restored = Restore(mean);
  for (size_t axis = 0; axis < vectors_.size(); ++axis) {
    if (!vectors_[axis].defined()) continue;
    // Dead units make the moments singular, where float32 may not converge.
    vectors_[axis].copy_(
        std::get<1>(at::linalg_eigh(moments_[axis].to(at::kDouble))));
  }
  mean.copy_(
      AlongEachAxis(restored, [&](int64_t axis, const at::Tensor& /*rows*/) {
        return vectors_[axis];
      }));
}

}  // namespace np
