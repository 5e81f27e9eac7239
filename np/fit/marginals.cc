#include "np/fit/marginals.h"

#include <ATen/core/LegacyTypeDispatch.h>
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
        // Even without gradients, tracking views slows small tensors down.
        const at::AutoDispatchBelowADInplaceOrView untracked;
        const Task batch = Batch(own, input_dims);
        const Inputs& inputs = batch.targets.inputs;
        const int64_t size = inputs.size();
        if (size <= kTargetsAtOnce) {
          const auto prediction = model.Predict(batch.context, inputs);
          return WithoutPadding(at::stack(read(*prediction, batch.targets.y)),
                                inputs);
        }
        const auto conditioner = model.Condition(batch.context);
        std::vector<at::Tensor> slices;
        for (int64_t n = 0; n < size; n += kTargetsAtOnce) {
          ThrowIfStopped();
          const Points targets =
              batch.targets.Slice(n, std::min(kTargetsAtOnce, size - n));
          slices.push_back(at::stack(
              read(*conditioner->Predict(targets.inputs), targets.y)));
        }
        return WithoutPadding(Joined(slices, 2), inputs);
      });
}

}  // namespace np
