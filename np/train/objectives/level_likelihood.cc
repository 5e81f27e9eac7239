#include <ATen/ops/empty.h>

#include "np/core/objective.h"
#include "np/core/requirements.h"
#include "np/train/objectives/level_likelihood.pb.h"

namespace np {
namespace {

class LevelLikelihoodObjective : public Objective {
 public:
  explicit LevelLikelihoodObjective(const LevelLikelihood& /*options*/) {}

  absl::Status Check(const Model& model) const override {
    return RequireDenoiser(model);
  }

  at::Tensor Value(const Model& model, const Task& task,
                   Streams streams) const override {
    const Denoiser& denoiser = *model.denoiser();
    const at::Tensor level = at::empty({std::ssize(streams)}, at::kLong);
    for (size_t b = 0; b < streams.size(); ++b) {
      level.data_ptr<int64_t>()[b] =
          streams[b].Fork("level").Integer(0, denoiser.levels() - 1);
    }
    const Chains chains =
        denoiser.AddNoise(task.targets, ForkEach(streams, "noise"));
    return denoiser.PredictLevel(task.context, chains, chains.inputs, level)
        ->LogDensity(
            chains.values.take_along_dim(level.view({-1, 1, 1}), 1).squeeze(1));
  }
};

NP_REGISTER(ObjectiveRegistry, level_likelihood,
            kConstruct<LevelLikelihoodObjective>);

}  // namespace
}  // namespace np
