#include "np/core/objective.h"
#include "np/core/requirements.h"
#include "np/train/objectives/maximum_likelihood.pb.h"

namespace np {
namespace {

class MaximumLikelihoodObjective : public Objective {
 public:
  explicit MaximumLikelihoodObjective(const MaximumLikelihood& /*options*/) {}

  absl::Status Check(const Model& model) const override {
    return RequireExactDensity(model);
  }

  at::Tensor Value(const Model& model, const Task& task,
                   Streams /*streams*/) const override {
    return model.Predict(task.context, task.targets.inputs)
        ->LogDensity(task.targets.y);
  }
};

NP_REGISTER(ObjectiveRegistry, maximum_likelihood,
            kConstruct<MaximumLikelihoodObjective>);

}  // namespace
}  // namespace np
