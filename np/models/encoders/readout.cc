#include <ATen/ops/cat.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "np/core/device.h"
#include "np/core/encoder.h"
#include "np/models/encoders/readout.pb.h"
#include "np/models/layers/perceptron.h"

namespace np {
namespace {

class ReadoutEncoder : public Encoder {
 public:
  ReadoutEncoder(const Readout& options, const EncoderSetup& setup,
                 std::unique_ptr<Encoder> inner)
      : covariates_(options.covariates()),
        dims_(setup.shape.input_dims - covariates_),
        inner_(std::move(inner)),
        read_(options.width() + covariates_, options.width(), options.layers(),
              setup.width, setup.random.Fork("read")) {}

  at::Tensor Predict(const Points& context,
                     const Inputs& targets) const override {
    return Read(inner_->Predict(Located(context), Located(targets)), targets);
  }

  std::unique_ptr<EncoderState> Condition(
      const Points& context) const override {
    return std::make_unique<State>(*this, inner_->Condition(Located(context)));
  }

  NamedTensors Parameters() const override {
    return Named(
        {{"inner.", inner_->Parameters()}, {"read.", read_.Parameters()}});
  }

  int max_input_dims() const override {
    return std::min(inner_->max_input_dims(),
                    std::numeric_limits<int>::max() - covariates_) +
           covariates_;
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

  at::Tensor Read(const at::Tensor& features, const Inputs& targets) const {
    const at::Tensor covariates = targets.x.slice(2, dims_).to(at::kFloat);
    return read_(at::cat({features, To(features.device(), covariates)}, 2));
  }

  int covariates_;
  int dims_;
  std::unique_ptr<Encoder> inner_;
  Perceptron read_;
};

EncoderRegistry::Created CreateReadout(const Readout& options,
                                       const EncoderSetup& setup) {
  EncoderSetup inner = {setup.shape, options.width(),
                        setup.random.Fork("inner")};
  inner.shape.input_dims -= options.covariates();
  if (inner.shape.input_dims < 1) {
    return absl::InvalidArgumentError(absl::StrCat(
        "covariates is ", options.covariates(), ", but must be below the ",
        setup.shape.input_dims, " input dimensions"));
  }
  ABSL_ASSIGN_OR_RETURN(auto encoder,
                        EncoderRegistry::Create(options.encoder(), inner));
  return std::make_unique<ReadoutEncoder>(options, setup, std::move(encoder));
}

NP_REGISTER(EncoderRegistry, readout, CreateReadout);

}  // namespace
}  // namespace np
