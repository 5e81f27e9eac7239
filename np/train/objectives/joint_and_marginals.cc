#include "np/core/objective.h"
#include "np/core/requirements.h"
#include "np/train/objectives/joint_and_marginals.pb.h"
#include "np/train/objectives/marginals.h"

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
    return WithMarginals(*model.Predict(task.context, task.targets.inputs),
                         task.targets, marginal_weight_);
  }

 private:
  double marginal_weight_;
};

NP_REGISTER(ObjectiveRegistry, joint_and_marginals,
            kConstruct<JointAndMarginalsObjective>);

}  // namespace
}  // namespace np
