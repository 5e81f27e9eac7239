// Covariance functions, which GP data is drawn from and the exact GP assumes.

#ifndef NP_CORE_COVARIANCE_H_
#define NP_CORE_COVARIANCE_H_

#include <ATen/core/Tensor.h>

namespace np {

// exp(-r^2 / (2 length_scale^2)) between inputs [..., N, D] and [..., M, D].
inline at::Tensor EqCovariance(const at::Tensor& rows,
                               const at::Tensor& columns, double length_scale) {
  const at::Tensor squares =
      rows.unsqueeze(-2).sub(columns.unsqueeze(-3)).square_();
  return (squares.size(-1) == 1 ? squares.squeeze(-1) : squares.sum(-1))
      .mul_(-0.5 / (length_scale * length_scale))
      .exp_();
}

}  // namespace np

#endif  // NP_CORE_COVARIANCE_H_
