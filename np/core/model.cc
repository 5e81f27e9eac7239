#include "np/core/model.h"

namespace np {

std::unique_ptr<Conditioner> Model::Condition(const Points& context) const {
  return std::make_unique<RerunState<Model, std::unique_ptr<Distribution>>>(
      *this, context);
}

int64_t CountParameters(const Model& model) {
  int64_t count = 0;
  for (const auto& [name, tensor] : model.Parameters()) count += tensor.numel();
  return count;
}

}  // namespace np
