#include "np/core/objective.h"
#include "np/core/requirements.h"
#include "np/train/objectives/joint_and_marginals.pb.h"

namespace np {
namespace {

class JointAndMarginalsObjective : public Objective {
 public:
  explicit JointAndMarginalsObjective(const JointAndMarginals& options)
      : marginal_weight_(options.marginal_weight()) {}

  absl::Status Check(const Model& model) const override {
    return RequireExactDensity(model);
  }

  at::Tensor Value(const Model& model, const Task& task,
                   Streams /*streams*/) const override {
    const auto& [inputs, y] = task.targets;
    const auto prediction = model.Predict(task.context, inputs);
    const at::Tensor marginals =
        prediction->MarginalLogDensity(y).where(inputs.Mask(), 0).sum(1);
    return prediction->LogDensity(y).lerp(marginals, marginal_weight_);
  }

 private:
  double marginal_weight_;
};

NP_REGISTER(ObjectiveRegistry, joint_and_marginals,
            kConstruct<JointAndMarginalsObjective>);

}  // namespace
}  // namespace np
