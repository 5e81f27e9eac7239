// Covariance functions, which GP data is drawn from and the exact GP assumes.

#ifndef NP_CORE_COVARIANCE_H_
#define NP_CORE_COVARIANCE_H_

#include <ATen/core/Tensor.h>

#include <span>

#include "np/core/kernel.pb.h"

namespace np {

// Between inputs [..., N, D] and [..., M, D].
at::Tensor Covariance(const Kernel& kernel, const at::Tensor& rows,
                      const at::Tensor& columns);

// H H', between outputs that mix independent processes by the square matrix H,
// which is given row by row.
at::Tensor MixedCovariance(std::span<const double> mixing, int outputs);

}  // namespace np

#endif  // NP_CORE_COVARIANCE_H_
