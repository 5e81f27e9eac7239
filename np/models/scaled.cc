#include <ATen/ops/tensor.h>

#include <memory>
#include <utility>
#include <vector>

#include "np/core/model.h"
#include "np/core/requirements.h"
#include "np/models/scaled.pb.h"
#include "np/models/units.h"

namespace np {
namespace {

Units UnitsOf(const google::protobuf::RepeatedPtrField<Scaled::Unit>& units,
              int count) {
  std::vector<double> offsets(count, 0);
  std::vector<double> scales(count, 1);
  for (int i = 0; i < units.size(); ++i) {
    offsets[i] = units[i].offset();
    scales[i] = units[i].scale();
  }
  return {at::tensor(offsets, at::kDouble), at::tensor(scales, at::kDouble)};
}

class ScaledModel : public Model {
 public:
  ScaledModel(Units inputs, Units channels, std::unique_ptr<Model> base)
      : inputs_(std::move(inputs)),
        channels_(std::move(channels)),
        base_(std::move(base)) {}

  Capabilities capabilities() const override { return base_->capabilities(); }
  NamedTensors Parameters() const override { return base_->Parameters(); }

  std::unique_ptr<Distribution> Predict(const Points& context,
                                        const Inputs& targets) const override {
    return Out(base_->Predict(In(context), In(targets)), targets);
  }

  std::unique_ptr<Conditioner> Condition(const Points& context) const override {
    return std::make_unique<State>(*this, base_->Condition(In(context)));
  }

 private:
  class State : public Conditioner {
   public:
    State(const ScaledModel& model, std::unique_ptr<Conditioner> inner)
        : model_(model), inner_(std::move(inner)) {}

    void Observe(const Points& points) override {
      inner_->Observe(model_.In(points));
    }
    std::unique_ptr<Distribution> Predict(const Inputs& targets) override {
      return model_.Out(inner_->Predict(model_.In(targets)), targets);
    }
    std::unique_ptr<Conditioner> Select(const at::Tensor& indices) override {
      return std::make_unique<State>(model_, inner_->Select(indices));
    }

   private:
    const ScaledModel& model_;
    std::unique_ptr<Conditioner> inner_;
  };

  // Padding stays at the origin, however far that is from the data.
  Inputs In(const Inputs& inputs) const {
    return {inputs_.In(inputs.x).mul_(inputs.Mask().unsqueeze(2)),
            inputs.channel};
  }

  Points In(const Points& points) const {
    return {In(points.inputs), channels_.Take(points.inputs.channel)
                                   .In(points.y)
                                   .mul(points.inputs.Mask())};
  }

  std::unique_ptr<Distribution> Out(std::unique_ptr<Distribution> prediction,
                                    const Inputs& targets) const {
    return InOuterUnits(std::move(prediction), channels_.Take(targets.channel),
                        targets.Mask());
  }

  Units inputs_;
  Units channels_;
  std::unique_ptr<Model> base_;
};

ModelRegistry::Created CreateScaled(const Scaled& options, const Shape& shape,
                                    Random random) {
  if (options.input_size() > shape.input_dims - (shape.sites > 0) ||
      options.channel_size() > shape.channels()) {
    return absl::InvalidArgumentError(
        "there are more units than the data has inputs or channels");
  }
  const Units channels = UnitsOf(options.channel(), shape.channels());
  Shape inner = shape;
  for (size_t c = 0; c < inner.steps.size(); ++c) {
    inner.steps[c] /= channels.scale[c].item<double>();
  }
  ABSL_ASSIGN_OR_RETURN(auto base,
                        ModelRegistry::Create(options.base(), inner, random));
  ABSL_RETURN_IF_ERROR(RequireExactDensity(*base));
  return std::make_unique<ScaledModel>(
      UnitsOf(options.input(), shape.input_dims), channels, std::move(base));
}

NP_REGISTER(ModelRegistry, scaled, CreateScaled);

}  // namespace
}  // namespace np
