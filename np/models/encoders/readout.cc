#include <ATen/ops/cat.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "np/core/device.h"
#include "np/core/encoder.h"
#include "np/core/random_tensor.h"
#include "np/models/encoders/readout.pb.h"
#include "np/models/layers/perceptron.h"

namespace np {
namespace {

class ReadoutEncoder : public Encoder {
 public:
  ReadoutEncoder(const Readout& options, const EncoderSetup& setup,
                 std::unique_ptr<Encoder> inner)
      : shape_(setup.shape),
        dims_(shape_.located_dims()),
        inner_(std::move(inner)),
        read_(options.width() + shape_.covariates, options.width(),
              options.layers(), setup.width, setup.random.Fork("read")) {
    if (shape_.sites == 0) return;
    sites_ = ZeroParameter({shape_.sites + 1, options.width()});
  }

  at::Tensor Predict(const Points& context,
                     const Inputs& targets) const override {
    return Read(inner_->Predict(Located(context), Located(targets)), targets);
  }

  std::unique_ptr<EncoderState> Condition(
      const Points& context) const override {
    return std::make_unique<State>(*this, inner_->Condition(Located(context)));
  }

  NamedTensors Parameters() const override {
    NamedTensors all = Named(
        {{"inner.", inner_->Parameters()}, {"read.", read_.Parameters()}});
    if (sites_.defined()) all["sites"] = sites_;
    return all;
  }

  int max_input_dims() const override {
    const int others = shape_.input_dims - dims_;
    return std::min(inner_->max_input_dims(),
                    std::numeric_limits<int>::max() - others) +
           others;
  }

 private:
  class State : public EncoderState {
   public:
    State(const ReadoutEncoder& encoder, std::unique_ptr<EncoderState> inner)
        : encoder_(encoder), inner_(std::move(inner)) {}

    void Observe(const Points& points) override {
      inner_->Observe(encoder_.Located(points));
    }

    at::Tensor Predict(const Inputs& targets) override {
      return encoder_.Read(inner_->Predict(encoder_.Located(targets)), targets);
    }

    std::unique_ptr<EncoderState> Select(const at::Tensor& indices) override {
      return std::make_unique<State>(encoder_, inner_->Select(indices));
    }

   private:
    const ReadoutEncoder& encoder_;
    std::unique_ptr<EncoderState> inner_;
  };

  Inputs Located(const Inputs& inputs) const {
    return {inputs.x.slice(2, 0, dims_), inputs.channel};
  }

  Points Located(const Points& points) const {
    return {Located(points.inputs), points.y};
  }

  at::Tensor Read(at::Tensor features, const Inputs& targets) const {
    const at::Tensor x = To(features.device(), targets.x);
    if (sites_.defined()) {
      const at::Tensor site = x.select(2, -1).to(at::kLong).flatten();
      features = features.add(sites_.index_select(0, site).view_as(features));
    }
    return read_(at::cat(
        {features, x.narrow(2, dims_, shape_.covariates).to(at::kFloat)}, 2));
  }

  Shape shape_;
  int dims_;
  std::unique_ptr<Encoder> inner_;
  Perceptron read_;
  at::Tensor sites_;  // What each site adds to the encoder's numbers.
};

EncoderRegistry::Created CreateReadout(const Readout& options,
                                       const EncoderSetup& setup) {
  const Shape& shape = setup.shape;
  const EncoderSetup inner = {
      {shape.located_dims(), shape.outputs, shape.side_channels},
      options.width(),
      setup.random.Fork("inner")};
  ABSL_ASSIGN_OR_RETURN(auto encoder,
                        EncoderRegistry::Create(options.encoder(), inner));
  return std::make_unique<ReadoutEncoder>(options, setup, std::move(encoder));
}

NP_REGISTER(EncoderRegistry, readout, CreateReadout);

}  // namespace
}  // namespace np
