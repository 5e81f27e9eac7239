#include "np/core/model.h"

#include <utility>

namespace np {
namespace {

class RerunConditioner : public Conditioner {
 public:
  RerunConditioner(const Model& model, Points context)
      : model_(model), context_(std::move(context)) {}

  void Observe(const Points& points) override {
    context_ = Join(context_, points);
  }

  std::unique_ptr<Distribution> Predict(const Inputs& targets) override {
    return model_.Predict(context_, targets);
  }

  std::unique_ptr<Conditioner> Select(const at::Tensor& indices) override {
    return std::make_unique<RerunConditioner>(model_, context_.Select(indices));
  }

 private:
  const Model& model_;
  Points context_;
};

}  // namespace

std::unique_ptr<Conditioner> Model::Condition(const Points& context) const {
  return std::make_unique<RerunConditioner>(*this, context);
}

int64_t CountParameters(const Model& model) {
  int64_t count = 0;
  for (const auto& [name, tensor] : model.Parameters()) count += tensor.numel();
  return count;
}

}  // namespace np
