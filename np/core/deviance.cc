#include "np/core/deviance.h"

#include <ATen/ops/eye.h>
#include <ATen/ops/linalg_cholesky_ex.h>
#include <ATen/ops/linalg_solve_triangular.h>
#include <torch/csrc/autograd/custom_function.h>

namespace np {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

// A failed factorisation leaves a pivot that is not positive, whose log is NaN.
at::Tensor Cholesky(const at::Tensor& matrix) {
  return std::get<0>(at::linalg_cholesky_ex(matrix));
}

QuadraticForm SolveFactored(const at::Tensor& lower,
                            const at::Tensor& vectors) {
  return {at::linalg_solve_triangular(lower, vectors.mT(), /*upper=*/false)
              .square()
              .sum(1),
          lower.diagonal(0, 1, 2).log().sum(1, /*keepdim=*/true).mul(2)};
}

// On a GPU, cholesky_inverse() takes a batch one matrix at a time.
at::Tensor InverseOfFactored(const at::Tensor& lower) {
  const at::Tensor root = at::linalg_solve_triangular(
      lower, at::eye(lower.size(1), lower.options()), /*upper=*/false);
  return root.mT().bmm(root);
}

struct GramDeviance : torch::autograd::Function<GramDeviance> {
  // NOLINTNEXTLINE(readability-identifier-naming): libtorch's name.
  static at::Tensor forward(AutogradContext* context,
                            const at::Tensor& diagonal,
                            const at::Tensor& factor, const at::Tensor& mask,
                            const at::Tensor& vectors) {
    const at::Tensor wide =
        factor.to(at::kDouble, /*non_blocking=*/false, /*copy=*/true)
            .mul_(mask.unsqueeze(2));
    const at::Tensor matrix = wide.bmm(wide.mT());
    matrix.diagonal(0, 1, 2).add_(diagonal);
    const at::Tensor lower = Cholesky(matrix);
    context->save_for_backward({wide, vectors, lower});
    const QuadraticForm form = SolveFactored(lower, vectors);
    return form.value.add(form.log_det);
  }

  // With a = inverse(K) r and G = inverse(K) - a a', the gradient is diag(G)
  // for the diagonal, 2 G W for W, and 2 a for r.
  // NOLINTNEXTLINE(readability-identifier-naming): libtorch's name.
  static variable_list backward(AutogradContext* context,
                                const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const at::Tensor twice = gradients[0].mul(2).unsqueeze(2);
    const at::Tensor inverse = InverseOfFactored(saved[2]);
    const at::Tensor solved = saved[1].bmm(inverse);
    const at::Tensor by_vectors = solved.mul(twice);
    const at::Tensor by_matrix = inverse.mul_(twice.sum(1, /*keepdim=*/true))
                                     .baddbmm_(solved.mT(), by_vectors, 1, -1);
    return {by_matrix.diagonal(0, 1, 2).div(2), by_matrix.bmm(saved[0]),
            at::Tensor(), by_vectors};
  }
};

}  // namespace

QuadraticForm Solve(const at::Tensor& matrix, const at::Tensor& vectors) {
  return SolveFactored(Cholesky(matrix), vectors);
}

at::Tensor DiagonalPlusGramDeviance(const at::Tensor& diagonal,
                                    const at::Tensor& factor,
                                    const at::Tensor& mask,
                                    const at::Tensor& vectors) {
  return GramDeviance::apply(diagonal, factor, mask, vectors);
}

}  // namespace np
