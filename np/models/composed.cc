#include "np/models/composed.h"

#include <utility>

namespace np {
namespace {

class ComposedConditioner : public Conditioner {
 public:
  ComposedConditioner(std::unique_ptr<EncoderState> state, const Head& head)
      : state_(std::move(state)), head_(head) {}

  void Observe(const Points& points) override { state_->Observe(points); }

  std::unique_ptr<Distribution> Predict(const Inputs& targets) override {
    return head_.Predict(state_->Predict(targets), targets);
  }

  std::unique_ptr<Conditioner> Select(const at::Tensor& indices) override {
    return std::make_unique<ComposedConditioner>(state_->Select(indices),
                                                 head_);
  }

 private:
  std::unique_ptr<EncoderState> state_;
  const Head& head_;
};

class Composed : public Model {
 public:
  Composed(std::unique_ptr<Encoder> encoder, std::unique_ptr<Head> head)
      : encoder_(std::move(encoder)), head_(std::move(head)) {}

  Capabilities capabilities() const override {
    return {.real_line = head_->real_line(),
            .max_input_dims = encoder_->max_input_dims()};
  }

  std::unique_ptr<Distribution> Predict(const Points& context,
                                        const Inputs& targets) const override {
    return head_->Predict(encoder_->Predict(context, targets), targets);
  }

  std::unique_ptr<Conditioner> Condition(const Points& context) const override {
    return std::make_unique<ComposedConditioner>(encoder_->Condition(context),
                                                 *head_);
  }

  NamedTensors Parameters() const override {
    return Named(
        {{"", encoder_->Parameters()}, {"head.", head_->Parameters()}});
  }

 private:
  std::unique_ptr<Encoder> encoder_;
  std::unique_ptr<Head> head_;
};

}  // namespace

ModelRegistry::Created Compose(const EncoderConfig& encoder,
                               const HeadConfig& head, const Shape& shape,
                               double resolution, Random random) {
  ABSL_ASSIGN_OR_RETURN(auto top, CreateHead(head, shape, resolution, random));
  ABSL_ASSIGN_OR_RETURN(
      auto network, EncoderRegistry::Create(encoder, {shape, top->width(),
                                                      random.Fork("network")}));
  return std::make_unique<Composed>(std::move(network), std::move(top));
}

}  // namespace np
