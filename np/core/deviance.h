// The linear algebra of Gaussian log-densities, for B matrices and S vectors
// each. A matrix that is not positive definite gives NaN, so that a diverged
// model shows as a loss that is not finite.

#ifndef NP_CORE_DEVIANCE_H_
#define NP_CORE_DEVIANCE_H_

#include <ATen/core/Tensor.h>

namespace np {

struct QuadraticForm {
  at::Tensor value;    // r' inverse(K) r, [B, S]
  at::Tensor log_det;  // log det K, [B, 1]
};

// For K [B, N, N] and vectors r [B, S, N].
QuadraticForm Solve(const at::Tensor& matrix, const at::Tensor& vectors);

// r' inverse(K) r + log det K, [B, S], for K = diag(diagonal) + W W'. W is the
// factor [B, N, rank] in float64, with zeros where the mask [B, N] is false.
// Training spends time here, so the gradient is in closed form.
at::Tensor DiagonalPlusGramDeviance(const at::Tensor& diagonal,
                                    const at::Tensor& factor,
                                    const at::Tensor& mask,
                                    const at::Tensor& vectors);

}  // namespace np

#endif  // NP_CORE_DEVIANCE_H_
