#ifndef NP_CORE_MODEL_H_
#define NP_CORE_MODEL_H_

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <limits>
#include <memory>
#include <string_view>

#include "np/core/denoiser.h"
#include "np/core/distribution.h"
#include "np/core/parameters.h"
#include "np/core/plugins.pb.h"
#include "np/core/random.h"
#include "np/core/registry.h"
#include "np/core/task.h"

namespace np {

// A model's open state for one batch. It must not outlive the model, nor a
// change of the model's parameters.
class Conditioner {
 public:
  virtual ~Conditioner() = default;

  // Adds to each task's context.
  virtual void Observe(const Points& points) = 0;

  virtual std::unique_ptr<Distribution> Predict(const Inputs& targets) = 0;

  // A batch of independent copies of the given tasks, which may repeat.
  virtual std::unique_ptr<Conditioner> Select(const at::Tensor& indices) = 0;
};

// What a model promises. The conformance suite holds it to each promise.
struct Capabilities {
  // A prediction at a target does not depend on which others are asked for.
  // For a Denoiser this speaks of each layer, given its levels.
  bool consistent = true;
  // Predict() works: the predictive density has a closed form.
  bool exact_density = true;
  bool trainable = true;
  int max_input_dims = std::numeric_limits<int>::max();
};

// Maps a context to a prediction. Const methods run on many threads at once.
class Model {
 public:
  virtual ~Model() = default;

  virtual Capabilities capabilities() const = 0;

  virtual std::unique_ptr<Distribution> Predict(
      const Points& context, const Inputs& targets) const = 0;

  // The default runs Predict() anew each time. A model overrides it where an
  // update is cheaper than that.
  virtual std::unique_ptr<Conditioner> Condition(const Points& context) const;

  virtual NamedTensors Parameters() const { return {}; }

  // The key of the objective that trains this model, unless the config names
  // another.
  virtual std::string_view default_objective() const {
    return "np.maximum_likelihood";
  }

  // The model's levels of noise, if it has them.
  virtual const Denoiser* denoiser() const { return nullptr; }
};

// Factories get the shape of the data and the stream for initial weights.
using ModelRegistry = Registry<Model, ModelConfig, Shape, Random>;

int64_t CountParameters(const Model& model);

}  // namespace np

#endif  // NP_CORE_MODEL_H_
