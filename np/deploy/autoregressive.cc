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

#include "np/core/deployment.h"
#include "np/core/parallel.h"
#include "np/core/random_tensor.h"
#include "np/core/requirements.h"
#include "np/deploy/autoregressive.pb.h"

namespace np {
namespace {

// So many sequences advance in step on one thread, which bounds memory.
constexpr int64_t kMaxSequences = 16;

// Shares `count` sequences among the threads: work(first, size).
void ForEachGroup(int64_t count,
                  absl::FunctionRef<void(int64_t, int64_t)> work) {
  const int64_t size = std::clamp<int64_t>(
      at::divup(count, at::get_num_threads()), 1, kMaxSequences);
  ParallelEach(at::divup(count, size), [&](int64_t group) {
    work(group * size, std::min(size, count - group * size));
  });
}

// Visits the targets in turn. `value(n, prediction)` gives target n's values,
// [B, 1], which are then observed.
void Unroll(Conditioner& conditioner, const Inputs& targets,
            absl::FunctionRef<at::Tensor(int64_t, const Distribution&)> value) {
  for (int64_t n = 0; n < targets.size(); ++n) {
    const Inputs target = targets.Slice(n, 1);
    conditioner.Observe({target, value(n, *conditioner.Predict(target))});
  }
}

class AutoregressiveDeployment : public Deployment {
 public:
  explicit AutoregressiveDeployment(const Autoregressive& /*options*/) {}

  absl::Status Check(const Model& model) const override {
    return RequireExactDensity(model);
  }

  std::string Describe() const override {
    return "autoregressive, in random order";
  }

  int64_t ObservedTargets(int64_t targets) const override {
    return targets - 1;
  }

  std::string_view default_objective() const override {
    return "np.joint_and_marginals";
  }

  at::Tensor LogLikelihood(const Model& model, const Task& task,
                           Streams streams) const override {
    const Points ordered =
        task.targets.Reorder(RandomOrder(task.targets.inputs, streams));
    at::Tensor sums = at::zeros({ordered.inputs.tasks()}, at::kDouble);
    ForEachGroup(sums.size(0), [&](int64_t first, int64_t size) {
      const at::Tensor tasks = at::arange(first, first + size);
      const Points targets = ordered.Select(tasks);
      const at::Tensor sum = sums.narrow(0, first, size);
      Unroll(*model.Condition(task.context.Select(tasks)), targets.inputs,
             [&](int64_t n, const Distribution& prediction) {
               at::Tensor y = targets.y.narrow(1, n, 1);
               sum.add_(prediction.LogDensity(y));
               return y;
             });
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
    ForEachGroup(all.size(0), [&](int64_t first, int64_t size) {
      const at::Tensor tasks =
          at::arange(first, first + size).floor_divide(samples);
      const Streams own_streams = Streams(all_streams).subspan(first, size);
      const Inputs inputs = targets.Select(tasks);
      const at::Tensor order = RandomOrder(inputs, own_streams);

      std::unique_lock lock(shared_mutex);
      const std::unique_ptr<Conditioner> conditioner = shared->Select(tasks);
      lock.unlock();

      const at::Tensor drawn = at::empty(order.sizes(), at::kDouble);
      Unroll(*conditioner, inputs.Reorder(order),
             [&](int64_t n, const Distribution& prediction) {
               return drawn.narrow(1, n, 1).copy_(
                   prediction.Sample(ForkEach(own_streams, n, 1)).squeeze(1));
             });
      all.narrow(0, first, size).scatter_(1, order, drawn);
    });
    return all.view({targets.tasks(), samples, targets.size()});
  }
};

NP_REGISTER(DeploymentRegistry, autoregressive,
            kConstruct<AutoregressiveDeployment>);

}  // namespace
}  // namespace np
