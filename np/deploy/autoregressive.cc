#include <ATen/Parallel.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/zeros.h>
#include <c10/core/GradMode.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "np/core/deployment.h"
#include "np/core/device.h"
#include "np/core/parallel.h"
#include "np/core/random_tensor.h"
#include "np/core/requirements.h"
#include "np/core/stop_signals.h"
#include "np/deploy/autoregressive.pb.h"

namespace np {
namespace {

// So many sequences advance in step on one thread, which bounds memory.
constexpr int64_t kMaxSequences = 16;
constexpr int64_t kMaxGpuSequences = 256;

// Shares `count` sequences among the threads, or gives them to the model's GPU
// in turn: work(first, size).
void ForEachGroup(const Model& model, int64_t count,
                  absl::FunctionRef<void(int64_t, int64_t)> work) {
  if (!DeviceOf(model).is_cpu()) {
    const c10::NoGradGuard no_gradients;
    for (int64_t first = 0; first < count; first += kMaxGpuSequences) {
      work(first, std::min(kMaxGpuSequences, count - first));
    }
    return;
  }
  const int64_t size = std::clamp<int64_t>(
      at::divup(count, at::get_num_threads()), 1, kMaxSequences);
  ParallelEach(at::divup(count, size), [&](int64_t group) {
    work(group * size, std::min(size, count - group * size));
  });
}

// Sorts each row of `order`, stably, by the keys [B, N] of the points it names.
at::Tensor SortedBy(const at::Tensor& order, const at::Tensor& keys) {
  return order.gather(1, keys.gather(1, order).argsort(/*stable=*/true, 1));
}

class AutoregressiveDeployment : public Deployment {
 public:
  explicit AutoregressiveDeployment(Autoregressive options)
      : options_(std::move(options)) {}

  absl::Status Check(const Model& model) const override {
    return RequireExactDensity(model);
  }

  std::string Describe() const override {
    std::string text = absl::StrCat(
        "autoregressive, in ",
        absl::StrReplaceAll(
            absl::AsciiStrToLower(Autoregressive::Order_Name(options_.order())),
            {{"_", "-"}}),
        " order");
    if (options_.block_size() > 1) {
      absl::StrAppend(&text, ", blocks of ", options_.block_size());
    }
    if (options_.growth() > 0) {
      absl::StrAppend(&text, ", blocks that grow by ", options_.growth());
    }
    if (options_.subset() > 0) {
      absl::StrAppend(&text, ", a subset of ", options_.subset());
    }
    return text;
  }

  int64_t ObservedTargets(int64_t targets) const override {
    return Subset(options_.smooth() ? targets : targets - 1);
  }

  std::string_view DefaultObjective(const Model& model) const override {
    return model.default_objective() == "np.maximum_likelihood"
               ? "np.joint_and_marginals"
               : "";
  }

  at::Tensor LogLikelihood(const Model& model, const Task& task,
                           Streams streams) const override {
    const Points ordered =
        task.targets.Reorder(Order(task.targets.inputs, streams));
    at::Tensor sums = at::zeros({ordered.inputs.tasks()}, at::kDouble);
    ForEachGroup(model, sums.size(0), [&](int64_t first, int64_t size) {
      const at::Tensor tasks = at::arange(first, first + size);
      const Points targets = ordered.Select(tasks);
      at::Tensor sum = at::zeros({}, at::kDouble);
      Unroll(*model.Condition(task.context.Select(tasks)), targets.inputs,
             [&](int64_t n, int64_t count, const Distribution& prediction) {
               at::Tensor y = targets.y.narrow(1, n, count);
               sum = prediction.QueueLogDensity(y).add(sum);
               return y;
             });
      sums.narrow(0, first, size).copy_(sum);
    });
    return sums;
  }

  at::Tensor Sample(const Model& model, const Points& context,
                    const Inputs& targets, int64_t samples,
                    Streams streams) const override {
    const c10::NoGradGuard no_gradients;
    const std::unique_ptr<Conditioner> shared = model.Condition(context);
    std::mutex shared_mutex;
    const std::vector<Random> all_streams = ForkEach(streams, 0, samples);
    const at::Tensor all =
        at::empty({targets.tasks() * samples, targets.size()}, at::kDouble);
    ForEachGroup(model, all.size(0), [&](int64_t first, int64_t size) {
      const at::Tensor tasks =
          at::arange(first, first + size).floor_divide(samples);
      const Streams own_streams = Streams(all_streams).subspan(first, size);
      const Inputs inputs = targets.Select(tasks);
      const at::Tensor order = Order(inputs, own_streams);

      std::unique_lock lock(shared_mutex);
      const std::unique_ptr<Conditioner> conditioner = shared->Select(tasks);
      lock.unlock();

      // It moves to where the samples are.
      at::Tensor drawn = at::empty(order.sizes(), at::kDouble);
      Unroll(
          *conditioner,
          inputs.Reorder(order).Slice(
              0, options_.smooth() ? Subset(inputs.size()) : inputs.size()),
          [&](int64_t n, int64_t count, const Distribution& prediction) {
            const at::Tensor y =
                prediction.QueueSample(ForkEach(own_streams, n, 1)).squeeze(1);
            if (n == 0) drawn = To(y.device(), drawn);
            return drawn.narrow(1, n, count).copy_(y);
          });
      const at::Tensor own = all.narrow(0, first, size);
      options_.smooth() ? own.copy_(conditioner->Predict(inputs)->Mean())
                        : own.scatter_(1, order, drawn.cpu());
    });
    return all.view({targets.tasks(), samples, targets.size()});
  }

 private:
  int64_t Subset(int64_t targets) const {
    return options_.subset() > 0 ? std::min<int64_t>(options_.subset(), targets)
                                 : targets;
  }

  // [B, N], with padding last.
  at::Tensor Order(const Inputs& targets, Streams streams) const {
    const at::Tensor padding = targets.Mask().logical_not();
    if (options_.order() == Autoregressive::GIVEN) {
      return padding.argsort(/*stable=*/true, 1);
    }
    at::Tensor order = RandomOrder(targets, streams);
    if (options_.order() == Autoregressive::RANDOM) return order;
    const at::Tensor subset = order.narrow(1, 0, Subset(targets.size()));
    for (const at::Tensor& x : targets.x.flip(2).unbind(2)) {
      subset.copy_(SortedBy(subset, x));
    }
    return SortedBy(order, padding);
  }

  // Visits the blocks in turn. `values(first, count, prediction)` gives those
  // of a block, [B, count], which are then observed.
  void Unroll(
      Conditioner& conditioner, const Inputs& targets,
      absl::FunctionRef<at::Tensor(int64_t, int64_t, const Distribution&)>
          values) const {
    const int64_t subset = Subset(targets.size());
    for (int64_t first = 0, count = 0; first < targets.size(); first += count) {
      ThrowIfStopped();
      const int64_t wanted =
          std::max<int64_t>(options_.block_size(), options_.growth() * first);
      count = first < subset ? std::min(wanted, subset - first)
                             : targets.size() - first;
      const Inputs block = targets.Slice(first, count);
      const at::Tensor y = values(first, count, *conditioner.Predict(block));
      if (first + count < targets.size() || options_.smooth()) {
        conditioner.Observe({block, y});
      }
    }
  }

  Autoregressive options_;
};

NP_REGISTER(DeploymentRegistry, autoregressive,
            kConstruct<AutoregressiveDeployment>);

}  // namespace
}  // namespace np
