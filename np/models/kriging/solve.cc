#include "np/models/kriging/solve.h"

#include <ATen/Parallel.h>
#include <ATen/ops/zeros.h>
#include <ATen/ops/zeros_like.h>
#include <torch/csrc/autograd/custom_function.h>

#include <algorithm>

namespace np {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

KrigingProblem ProblemOf(const at::Tensor& features,
                         const at::Tensor& neighbours,
                         std::span<const CovarianceTerm> terms,
                         int64_t target) {
  const int64_t most = neighbours.size(1);
  const int64_t* row = neighbours.const_data_ptr<int64_t>() + target * most;
  return {terms,
          features.const_data_ptr<double>(),
          features.size(1),
          {row, std::find(row, row + most, -1)},
          target};
}

struct KrigingFunction : torch::autograd::Function<KrigingFunction> {
  // NOLINTNEXTLINE(readability-identifier-naming)
  static at::Tensor forward(AutogradContext* context,
                            const at::Tensor& features,
                            const at::Tensor& neighbours,
                            const std::vector<CovarianceTerm>& terms) {
    const int64_t width = kMoments + neighbours.size(1) * kParts;
    at::Tensor solutions = at::zeros({neighbours.size(0), width}, at::kDouble);
    double* solution = solutions.data_ptr<double>();
    at::parallel_for(0, solutions.size(0), 16, [&](int64_t first, int64_t end) {
      for (int64_t t = first; t < end; ++t) {
        Krige(ProblemOf(features, neighbours, terms, t), solution + t * width);
      }
    });
    std::vector<int64_t> sizes;
    for (const auto [dims, rank] : terms) {
      sizes.insert(sizes.end(), {dims, rank});
    }
    context->saved_data["terms"] = sizes;
    context->save_for_backward({features, neighbours, solutions});
    return solutions;
  }

  // NOLINTNEXTLINE(readability-identifier-naming)
  static variable_list backward(AutogradContext* context,
                                const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const std::vector<int64_t> sizes =
        context->saved_data["terms"].toIntVector();
    std::vector<CovarianceTerm> terms;
    for (size_t i = 0; i < sizes.size(); i += 2) {
      terms.emplace_back(sizes[i], sizes[i + 1]);
    }
    const at::Tensor by_solutions = gradients[0].contiguous();
    const at::Tensor by_features = at::zeros_like(saved[0]);
    const int64_t width = by_solutions.size(1);
    for (int64_t t = 0; t < by_solutions.size(0); ++t) {
      KrigeBackward(ProblemOf(saved[0], saved[1], terms, t),
                    saved[2].const_data_ptr<double>() + t * width,
                    by_solutions.const_data_ptr<double>() + t * width,
                    by_features.data_ptr<double>());
    }
    return {by_features, {}, {}};
  }
};

}  // namespace

Kriged Kriged::Solve(const at::Tensor& features, const at::Tensor& neighbours,
                     const std::vector<CovarianceTerm>& terms) {
  const at::Tensor solutions =
      KrigingFunction::apply(features.contiguous(), neighbours, terms);
  return {solutions.slice(1, 0, kMoments),
          solutions.detach()
              .slice(1, kMoments)
              .unflatten(1, {neighbours.size(1), kParts})};
}

}  // namespace np
