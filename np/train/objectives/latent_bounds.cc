#include <cmath>
#include <utility>

#include "np/core/objective.h"
#include "np/core/requirements.h"
#include "np/train/objectives/latent_bounds.pb.h"

namespace np {
namespace {

class LatentLikelihoodObjective : public Objective {
 public:
  explicit LatentLikelihoodObjective(const LatentLikelihood& options)
      : samples_(options.samples()) {}

  absl::Status Check(const Model& model) const override {
    return RequireLatent(model);
  }

  at::Tensor Value(const Model& model, const Task& task,
                   Streams streams) const override {
    return model.latent()
        ->Draw(task.context, nullptr, task.targets.inputs,
               ForkEach(streams, 0, samples_))
        .LogLikelihoods(task.targets.y)
        .logsumexp(1)
        .sub(std::log(samples_));
  }

 private:
  int samples_;
};

class ElboObjective : public Objective {
 public:
  explicit ElboObjective(Elbo options) : options_(std::move(options)) {}

  absl::Status Check(const Model& model) const override {
    return RequireLatent(model);
  }

  at::Tensor Value(const Model& model, const Task& task,
                   Streams streams) const override {
    const Points all = Join(task.context, task.targets);
    Points targets = task.targets;
    if (options_.reconstruct_context()) {
      const at::Tensor predicted = all.inputs.channel.unsqueeze(2)
                                       .eq(targets.inputs.channel.unsqueeze(1))
                                       .any(2);
      targets = {all.inputs.Where(predicted), all.y};
    }
    const LatentDraws draws =
        model.latent()->Draw(task.context, &all, targets.inputs,
                             ForkEach(streams, 0, options_.samples()));
    return draws.LogLikelihoods(targets.y).mean(1).sub(draws.divergence);
  }

 private:
  Elbo options_;
};

NP_REGISTER(ObjectiveRegistry, latent_likelihood,
            kConstruct<LatentLikelihoodObjective>);
NP_REGISTER(ObjectiveRegistry, elbo, kConstruct<ElboObjective>);

}  // namespace
}  // namespace np
