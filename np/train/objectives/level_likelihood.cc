#include <ATen/ops/empty.h>
#include <ATen/ops/one_hot.h>

#include <utility>

#include "np/core/objective.h"
#include "np/core/random_tensor.h"
#include "np/core/requirements.h"
#include "np/train/objectives/level_likelihood.pb.h"
#include "np/train/objectives/marginals.h"

namespace np {
namespace {

// One level of each task, with the chains that it belongs to.
struct NoisedTask {
  NoisedTask(const Denoiser& denoiser, const Points& targets, Streams streams)
      : level(at::empty({std::ssize(streams)}, at::kLong)),
        chains(denoiser.AddNoise(targets, ForkEach(streams, "noise"))) {
    for (size_t b = 0; b < streams.size(); ++b) {
      level.data_ptr<int64_t>()[b] =
          streams[b].Fork("level").Integer(0, denoiser.levels() - 1);
    }
    y = chains.values.take_along_dim(level.view({-1, 1, 1}), 1).squeeze(1);
  }

  at::Tensor level;  // [B]
  Chains chains;
  at::Tensor y;  // [B, N]
};

// [B, N]: true at the first `count` points of each channel.
at::Tensor FirstOfEachChannel(const Inputs& inputs, int64_t count) {
  const at::Tensor column = inputs.channel.sub(kPadding);
  return at::one_hot(column)
      .cumsum(1)
      .take_along_dim(column.unsqueeze(2), 2)
      .squeeze(2)
      .le(count);
}

class LevelLikelihoodObjective : public Objective {
 public:
  explicit LevelLikelihoodObjective(const LevelLikelihood& /*options*/) {}

  absl::Status Check(const Model& model) const override {
    return RequireDenoiser(model);
  }

  at::Tensor Value(const Model& model, const Task& task,
                   Streams streams) const override {
    const Denoiser& denoiser = *model.denoiser();
    NoisedTask noised(denoiser, task.targets, streams);
    Inputs targets = task.targets.inputs;
    if (const int64_t count = denoiser.auxiliary_points(); count > 0) {
      const at::Tensor auxiliary = FirstOfEachChannel(targets, count);
      noised.chains.inputs = targets.Where(auxiliary);
      targets = targets.Where(auxiliary.eq(noised.level.gt(0).unsqueeze(1)));
    }
    return denoiser
        .PredictLevel(task.context, noised.chains, targets, noised.level)
        ->LogDensity(noised.y);
  }
};

class PartialLevelLikelihoodObjective : public Objective {
 public:
  explicit PartialLevelLikelihoodObjective(PartialLevelLikelihood options)
      : options_(std::move(options)) {}

  absl::Status Check(const Model& model) const override {
    ABSL_RETURN_IF_ERROR(RequireDenoiser(model));
    if (model.denoiser()->auxiliary_points() == 0) return absl::OkStatus();
    return absl::InvalidArgumentError(
        "it needs a model without auxiliary points");
  }

  at::Tensor Value(const Model& model, const Task& task,
                   Streams streams) const override {
    const Inputs& inputs = task.targets.inputs;
    NoisedTask noised(*model.denoiser(), task.targets, streams);
    const at::Tensor shares = at::empty({inputs.tasks(), 1}, at::kDouble);
    for (size_t b = 0; b < streams.size(); ++b) {
      Random random = streams[b].Fork("known");
      shares.data_ptr<double>()[b] =
          random.Uniform() < options_.probability() ? random.Uniform() : 0;
    }
    noised.chains.known =
        RandomOrder(inputs, streams)
            .argsort()
            .lt(shares.mul(inputs.Mask().sum(1, /*keepdim=*/true)).floor());
    const Inputs rest = inputs.Where(noised.chains.known.logical_not());
    return WithMarginals(*model.denoiser()->PredictLevel(
                             task.context, noised.chains, rest, noised.level),
                         {rest, noised.y}, options_.marginal_weight());
  }

 private:
  PartialLevelLikelihood options_;
};

NP_REGISTER(ObjectiveRegistry, level_likelihood,
            kConstruct<LevelLikelihoodObjective>);
NP_REGISTER(ObjectiveRegistry, partial_level_likelihood,
            kConstruct<PartialLevelLikelihoodObjective>);

}  // namespace
}  // namespace np
