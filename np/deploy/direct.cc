#include <c10/core/GradMode.h>

#include <string>

#include "np/core/deployment.h"
#include "np/core/requirements.h"
#include "np/deploy/direct.pb.h"

namespace np {
namespace {

class DirectDeployment : public Deployment {
 public:
  explicit DirectDeployment(const Direct& /*options*/) {}

  absl::Status Check(const Model& model) const override {
    return RequireExactDensity(model);
  }

  std::string Describe() const override { return "direct"; }

  at::Tensor LogLikelihood(const Model& model, const Task& task,
                           Streams /*streams*/) const override {
    const c10::NoGradGuard no_gradients;
    return model.Predict(task.context, task.targets.inputs)
        ->LogDensity(task.targets.y);
  }

  at::Tensor Sample(const Model& model, const Points& context,
                    const Inputs& targets, int64_t samples,
                    Streams streams) const override {
    const c10::NoGradGuard no_gradients;
    return model.Predict(context, targets)
        ->Sample(ForkEach(streams, 0, samples));
  }
};

NP_REGISTER(DeploymentRegistry, direct, kConstruct<DirectDeployment>);

}  // namespace
}  // namespace np
