#include "np/fit/marginals.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/stack.h>

#include <algorithm>

#include "np/core/parallel.h"
#include "np/core/stop_signals.h"
#include "np/eval/score.h"

namespace np {
namespace {

constexpr int64_t kTargetsAtOnce = 4096;

}  // namespace

at::Tensor Joined(at::TensorList parts, int64_t axis) {
  return parts.size() == 1 ? parts[0] : at::cat(parts, axis);
}

at::Tensor InBatches(
    std::span<const TaskData> tasks,
    absl::FunctionRef<at::Tensor(int64_t, std::span<const TaskData>)> work) {
  std::vector<std::span<const TaskData>> batches;
  for (auto rest = tasks; !rest.empty();
       rest = rest.subspan(batches.back().size())) {
    batches.push_back(NextBatch(rest));
  }
  std::vector<at::Tensor> results(batches.size());
  ParallelEach(std::ssize(batches), [&](int64_t i) {
    results[i] = work(batches[i].data() - tasks.data(), batches[i]);
  });
  return Joined(results, -1);
}

at::Tensor WithoutPadding(const at::Tensor& values, const Inputs& targets) {
  if (targets.tasks() == 1) return values.flatten(1);
  return values.flatten(1).index_select(
      1, targets.Mask().flatten().nonzero().squeeze(1));
}

at::Tensor ReadMarginals(const Model& model, std::span<const TaskData> tasks,
                         int input_dims,
                         absl::FunctionRef<std::vector<at::Tensor>(
                             const Distribution&, const at::Tensor&)>
                             read) {
  return InBatches(
      tasks, [&](int64_t /*first*/, std::span<const TaskData> own) {
        const Task batch = Batch(own, input_dims);
        const auto conditioner = model.Condition(batch.context);
        const int64_t size = batch.targets.inputs.size();
        std::vector<at::Tensor> slices;
        for (int64_t n = 0; n < size; n += kTargetsAtOnce) {
          ThrowIfStopped();
          const Points targets =
              batch.targets.Slice(n, std::min(kTargetsAtOnce, size - n));
          slices.push_back(at::stack(
              read(*conditioner->Predict(targets.inputs), targets.y)));
        }
        return WithoutPadding(Joined(slices, 2), batch.targets.inputs);
      });
}

}  // namespace np
