#include "np/core/covariance.h"

#include <ATen/ops/tensor.h>

#include <numbers>

namespace np {
namespace {

at::Tensor SumOfSquares(const at::Tensor& differences) {
  const at::Tensor squares = differences.square();
  return squares.size(-1) == 1 ? squares.squeeze(-1) : squares.sum(-1);
}

}  // namespace

at::Tensor Covariance(const Kernel& kernel, const at::Tensor& rows,
                      const at::Tensor& columns) {
  const at::Tensor differences = rows.unsqueeze(-2).sub(columns.unsqueeze(-3));
  const double scale = kernel.length_scale();
  at::Tensor exponent = SumOfSquares(differences).mul_(-0.5 / (scale * scale));
  if (kernel.family() == Kernel::MATERN) {
    // (1 + s + s^2 / 3) exp(-s), with s = sqrt(5) r / length_scale.
    const at::Tensor s = exponent.mul_(-10).sqrt_();
    return s.div(3).add_(1).mul_(s).add_(1).mul_(s.neg().exp_());
  }
  if (kernel.family() == Kernel::WEAKLY_PERIODIC) {
    // Points an angle a apart on the unit circle are 2 sin(a / 2) apart.
    const double periodic = kernel.periodic_length_scale();
    exponent.add_(
        SumOfSquares(
            differences.mul(std::numbers::pi / kernel.period()).sin_()),
        -2 / (periodic * periodic));
  }
  return exponent.exp_();
}

at::Tensor MixedCovariance(std::span<const double> mixing, int outputs) {
  const at::Tensor matrix =
      at::tensor(at::ArrayRef(mixing.data(), mixing.size()), at::kDouble)
          .view({outputs, outputs});
  return matrix.mm(matrix.t());
}

}  // namespace np
