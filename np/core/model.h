#ifndef NP_CORE_MODEL_H_
#define NP_CORE_MODEL_H_

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <limits>
#include <memory>
#include <string_view>

#include "np/core/denoiser.h"
#include "np/core/distribution.h"
#include "np/core/latent.h"
#include "np/core/open_state.h"
#include "np/core/parameters.h"
#include "np/core/plugins.pb.h"
#include "np/core/random.h"
#include "np/core/registry.h"
#include "np/core/task.h"

namespace np {

using Conditioner = OpenState<std::unique_ptr<Distribution>>;

// What a model promises. The conformance suite holds it to each promise.
struct Capabilities {
  // A prediction at a target does not depend on which others are asked for.
  // For a Denoiser this speaks of each layer, given its levels.
  bool consistent = true;
  // Predict() works: the predictive density has a closed form.
  bool exact_density = true;
  // Every real value has a density, and none a probability of its own.
  bool real_line = true;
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

  // The model's latent variable, if it has one.
  virtual const Latent* latent() const { return nullptr; }
};

// Factories get the shape of the data and the stream for initial weights.
using ModelRegistry = Registry<Model, ModelConfig, Shape, Random>;

// From the registry, but refused as soon as it has too many parameters.
ModelRegistry::Created CreateModel(const ModelConfig& config,
                                   const Shape& shape, Random random);

int64_t CountParameters(const Model& model);

}  // namespace np

#endif  // NP_CORE_MODEL_H_
