#include <ATen/ops/cat.h>
#include <ATen/ops/zeros.h>

#include <algorithm>
#include <utility>

#include "np/core/device.h"
#include "np/core/random_tensor.h"
#include "np/models/composed.h"
#include "np/models/latent_model.h"
#include "np/models/layers/perceptron.h"
#include "np/models/lnp.pb.h"

namespace np {
namespace {

Inputs OriginOf(const Inputs& targets) {
  return {at::zeros({targets.tasks(), 1, targets.x.size(2)}, at::kDouble),
          at::zeros({targets.tasks(), 1}, at::kLong)};
}

class LnpModel : public LatentModel {
 public:
  LnpModel(const Lnp& options, std::unique_ptr<Encoder> encoder,
           std::unique_ptr<Encoder> latent_encoder, std::unique_ptr<Head> head,
           Random random)
      : LatentModel(options.samples()),
        encoder_(std::move(encoder)),
        latent_encoder_(std::move(latent_encoder)),
        head_(std::move(head)),
        decode_(options.width() + options.latent_channels(), options.width(),
                options.layers(), head_->width(), random.Fork("decode")) {}

  Capabilities capabilities() const override {
    return {.real_line = head_->real_line(),
            .max_input_dims = std::min(encoder_->max_input_dims(),
                                       latent_encoder_->max_input_dims())};
  }

  NamedTensors Parameters() const override {
    return Named({{"encoder.", encoder_->Parameters()},
                  {"latent.", latent_encoder_->Parameters()},
                  {"decode.", decode_.Parameters()},
                  {"head.", head_->Parameters()}});
  }

  LatentDraws Draw(const Points& context, const Points* informed,
                   const Inputs& targets, Streams streams) const override {
    const Inputs origin = OriginOf(targets);
    const Belief prior(latent_encoder_->Predict(context, origin));
    Beliefs beliefs = {prior, prior};
    if (informed != nullptr) {
      beliefs.proposal = Belief(latent_encoder_->Predict(*informed, origin));
      beliefs.counted = prior.mean.new_ones({1});
    }
    return Decode(beliefs, encoder_->Predict(context, targets), targets,
                  streams);
  }

  std::unique_ptr<Conditioner> Condition(const Points& context) const override {
    return std::make_unique<State>(*this, encoder_->Condition(context),
                                   latent_encoder_->Condition(context));
  }

 private:
  class State : public Conditioner {
   public:
    State(const LnpModel& model, std::unique_ptr<EncoderState> features,
          std::unique_ptr<EncoderState> latent)
        : model_(model),
          features_(std::move(features)),
          latent_(std::move(latent)) {}

    void Observe(const Points& points) override {
      features_->Observe(points);
      latent_->Observe(points);
    }

    std::unique_ptr<Distribution> Predict(const Inputs& targets) override {
      const Belief prior(latent_->Predict(OriginOf(targets)));
      return model_.Mix(model_.Decode({prior, prior},
                                      features_->Predict(targets), targets,
                                      model_.FixedStreams(targets.tasks())));
    }

    std::unique_ptr<Conditioner> Select(const at::Tensor& indices) override {
      return std::make_unique<State>(model_, features_->Select(indices),
                                     latent_->Select(indices));
    }

   private:
    const LnpModel& model_;
    std::unique_ptr<EncoderState> features_;
    std::unique_ptr<EncoderState> latent_;
  };

  LatentDraws Decode(const Beliefs& beliefs, const at::Tensor& features,
                     const Inputs& targets, Streams streams) const {
    const int64_t samples = std::ssize(streams) / targets.tasks();
    const at::Tensor noise =
        To(features.device(), Normals(streams, beliefs.prior.mean.size(3))
                                  .view({targets.tasks(), samples, 1, -1})
                                  .to(at::kFloat));
    const at::Tensor joined = at::cat(
        {features.unsqueeze(1).expand({-1, samples, -1, -1}),
         beliefs.proposal.Draw(noise).expand({-1, -1, targets.size(), -1})},
        3);
    return {head_->Predict(decode_(joined).flatten(0, 1),
                           Repeated(targets, samples)),
            beliefs.LogRatio(noise), beliefs.Divergence()};
  }

  std::unique_ptr<Encoder> encoder_;
  std::unique_ptr<Encoder> latent_encoder_;
  std::unique_ptr<Head> head_;
  Perceptron decode_;
};

ModelRegistry::Created CreateLnp(const Lnp& options, const Shape& shape,
                                 Random random) {
  ABSL_ASSIGN_OR_RETURN(
      auto head, CreateHead(options.head(), shape, kDefaultResolution, random));
  ABSL_ASSIGN_OR_RETURN(
      auto encoder,
      EncoderRegistry::Create(
          options.encoder(), {shape, options.width(), random.Fork("encoder")}));
  ABSL_ASSIGN_OR_RETURN(auto latent, EncoderRegistry::Create(
                                         options.latent_encoder(),
                                         {shape, 2 * options.latent_channels(),
                                          random.Fork("latent")}));
  return std::make_unique<LnpModel>(options, std::move(encoder),
                                    std::move(latent), std::move(head), random);
}

NP_REGISTER(ModelRegistry, lnp, CreateLnp);

}  // namespace
}  // namespace np
