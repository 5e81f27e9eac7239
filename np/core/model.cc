#include "np/core/model.h"

#include "absl/status/status_macros.h"
#include "np/core/errors.h"
#include "np/core/random_tensor.h"

namespace np {

std::unique_ptr<Conditioner> Model::Condition(const Points& context) const {
  return std::make_unique<RerunState<Model, std::unique_ptr<Distribution>>>(
      *this, context);
}

ModelRegistry::Created CreateModel(const ModelConfig& config,
                                   const Shape& shape, Random random) {
  const ParameterLimit limit;
  ModelRegistry::Created model;
  ABSL_RETURN_IF_ERROR(CatchErrors([&] {
    model = ModelRegistry::Create(config, shape, random);
    return model.status();
  }));
  return model;
}

int64_t CountParameters(const Model& model) {
  int64_t count = 0;
  for (const auto& [name, tensor] : model.Parameters()) count += tensor.numel();
  return count;
}

}  // namespace np
