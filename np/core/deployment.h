#ifndef NP_CORE_DEPLOYMENT_H_
#define NP_CORE_DEPLOYMENT_H_

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "np/core/model.h"
#include "np/core/plugins.pb.h"
#include "np/core/random.h"
#include "np/core/registry.h"
#include "np/core/task.h"

namespace np {

// A way to get joint samples and likelihoods out of a trained model. Each task
// comes with its own stream, and gets the same result in any batch. No
// gradients flow.
class Deployment {
 public:
  virtual ~Deployment() = default;

  // Whether it can run this model.
  virtual absl::Status Check(const Model& model) const = 0;

  // The method, as it is printed beside a score.
  virtual std::string Describe() const = 0;

  // How many of the targets it moves into the context. Training draws contexts
  // that are larger by so many.
  virtual int64_t ObservedTargets(int64_t /*targets*/) const { return 0; }

  // The key of the objective that prepares a model for it, unless the config
  // names another. Empty leaves the choice to the model.
  virtual std::string_view DefaultObjective(const Model& /*model*/) const {
    return "";
  }

  // The joint log-density of each task's targets, [B].
  virtual at::Tensor LogLikelihood(const Model& model, const Task& task,
                                   Streams streams) const = 0;

  // [B, samples, N].
  virtual at::Tensor Sample(const Model& model, const Points& context,
                            const Inputs& targets, int64_t samples,
                            Streams streams) const = 0;
};

using DeploymentRegistry = Registry<Deployment, DeploymentConfig>;

}  // namespace np

#endif  // NP_CORE_DEPLOYMENT_H_
