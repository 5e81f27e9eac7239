#ifndef NP_CORE_OBJECTIVE_H_
#define NP_CORE_OBJECTIVE_H_

#include <ATen/core/Tensor.h>

#include "absl/status/status.h"
#include "np/core/model.h"
#include "np/core/plugins.pb.h"
#include "np/core/random.h"
#include "np/core/registry.h"
#include "np/core/task.h"

namespace np {

// What training maximises.
class Objective {
 public:
  virtual ~Objective() = default;

  // Whether it can train this model.
  virtual absl::Status Check(const Model& model) const = 0;

  // [B], summed over each task's targets.
  virtual at::Tensor Value(const Model& model, const Task& task,
                           Streams streams) const = 0;
};

using ObjectiveRegistry = Registry<Objective, ObjectiveConfig>;

}  // namespace np

#endif  // NP_CORE_OBJECTIVE_H_
