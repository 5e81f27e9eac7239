#ifndef NP_MODELS_KRIGING_SOLVE_H_
#define NP_MODELS_KRIGING_SOLVE_H_

#include <ATen/core/Tensor.h>

#include <vector>

#include "np/models/kernels/kriging.h"

namespace np {

// The solutions of kernels/kriging.h, for T targets with up to K neighbours.
struct Kriged {
  // The first T rows of `features` are the targets, and `neighbours` is as in
  // Neighbourhoods.
  static Kriged Solve(const at::Tensor& features, const at::Tensor& neighbours,
                      const std::vector<CovarianceTerm>& terms);

  at::Tensor moments;  // [T, kMoments]
  // [T, K, kParts], 0 past the last neighbour. No gradient flows through it.
  at::Tensor parts;
};

}  // namespace np

#endif  // NP_MODELS_KRIGING_SOLVE_H_
