#include <ATen/Parallel.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/empty.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "np/core/deployment.h"
#include "np/core/parallel.h"
#include "np/core/requirements.h"
#include "np/core/stop_signals.h"
#include "np/deploy/latent_sampling.pb.h"

namespace np {
namespace {

// Draws run in groups of about so many targets, whatever their total number.
constexpr int64_t kPointsInGroup = 12'800;

// Calls work(task [1], streams, part) for groups of each task's draws. `part`
// is theirs of `results`, [B, draws, ...].
void ForEachGroup(
    const Inputs& targets, Streams streams, const at::Tensor& results,
    absl::FunctionRef<void(const at::Tensor&, Streams, const at::Tensor&)>
        work) {
  const int64_t size = kPointsInGroup / (targets.size() + 1) + 1;
  const int64_t groups = at::divup(results.size(1), size);
  ParallelEach(targets.tasks() * groups, [&](int64_t i) {
    ThrowIfStopped();
    const int64_t task = i / groups;
    const int64_t first = i % groups * size;
    const at::Tensor part = results[task].slice(0, first, first + size);
    work(at::arange(task, task + 1),
         ForkEach(streams.subspan(task, 1), first, part.size(0)), part);
  });
}

class LatentSamplingDeployment : public Deployment {
 public:
  explicit LatentSamplingDeployment(LatentSampling options)
      : options_(std::move(options)) {}

  absl::Status Check(const Model& model) const override {
    return RequireLatent(model);
  }

  std::string Describe() const override {
    return absl::StrCat(options_.importance() ? "importance" : "prior",
                        " estimator, S = ", options_.samples());
  }

  std::string_view DefaultObjective(const Model& /*model*/) const override {
    return options_.importance() ? "np.elbo" : "";
  }

  at::Tensor LogLikelihood(const Model& model, const Task& task,
                           Streams streams) const override {
    const at::Tensor log_weights =
        at::empty({std::ssize(streams), options_.samples()}, at::kDouble);
    ForEachGroup(
        task.targets.inputs, streams, log_weights,
        [&](const at::Tensor& index, Streams own, const at::Tensor& part) {
          const Points context = task.context.Select(index);
          const Points targets = task.targets.Select(index);
          const Points all = Join(context, targets);
          const LatentDraws draws = model.latent()->Draw(
              context, options_.importance() ? &all : nullptr, targets.inputs,
              own);
          part.copy_(draws.LogLikelihoods(targets.y).add(draws.log_ratio)[0]);
        });
    return log_weights.logsumexp(1).sub(std::log(options_.samples()));
  }

  at::Tensor Sample(const Model& model, const Points& context,
                    const Inputs& targets, int64_t samples,
                    Streams streams) const override {
    at::Tensor all =
        at::empty({targets.tasks(), samples, targets.size()}, at::kDouble);
    ForEachGroup(
        targets, streams, all,
        [&](const at::Tensor& index, Streams own, const at::Tensor& part) {
          const LatentDraws draws = model.latent()->Draw(
              context.Select(index), nullptr, targets.Select(index), own);
          part.copy_(
              draws.prediction->Sample(ForkEach(own, "values")).squeeze(1));
        });
    return all;
  }

 private:
  LatentSampling options_;
};

NP_REGISTER(DeploymentRegistry, latent_sampling,
            kConstruct<LatentSamplingDeployment>);

}  // namespace
}  // namespace np
