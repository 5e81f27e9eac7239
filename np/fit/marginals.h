#ifndef NP_FIT_MARGINALS_H_
#define NP_FIT_MARGINALS_H_

#include <ATen/core/Tensor.h>

#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "np/core/model.h"

namespace np {

// As at::cat, but one part is not copied.
at::Tensor Joined(at::TensorList parts, int64_t axis);

// Runs work(first, batch) for batches that cover `tasks`, on several threads,
// and joins the results along their last axis.
at::Tensor InBatches(
    std::span<const TaskData> tasks,
    absl::FunctionRef<at::Tensor(int64_t, std::span<const TaskData>)> work);

// [W, B, N] -> [W, the targets that are not padding]. A task alone has none.
at::Tensor WithoutPadding(const at::Tensor& values, const Inputs& targets);

// Predicts every target from its context alone, in bounded memory. From some
// predictions and their targets' values, `read` makes any numbers of that
// shape. The result has a row for each of those, and a column for each target
// of each task in turn. No target's value may be missing.
at::Tensor ReadMarginals(const Model& model, std::span<const TaskData> tasks,
                         int input_dims,
                         absl::FunctionRef<std::vector<at::Tensor>(
                             const Distribution&, const at::Tensor&)>
                             read);

}  // namespace np

#endif  // NP_FIT_MARGINALS_H_
