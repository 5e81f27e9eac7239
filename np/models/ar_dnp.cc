#include <ATen/ops/arange.h>
#include <ATen/ops/scalar_tensor.h>
#include <ATen/ops/stack.h>

#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "np/core/gaussian.h"
#include "np/core/model.h"
#include "np/core/random_tensor.h"
#include "np/models/ar_dnp.pb.h"

namespace np {
namespace {

constexpr int kMaxBaseChannels = 1024;

// Solves variance = beta - beta (1 - beta)^steps, which rises on [0, 1].
double Beta(double variance, int steps) {
  double low = 0;
  double high = 1;
  for (int i = 0; i < 64; ++i) {
    const double beta = (low + high) / 2;
    (beta - beta * std::pow(1 - beta, steps) < variance ? low : high) = beta;
  }
  return high;
}

// Level f of output c is the base model's output f * outputs + c. Any side
// channels follow all of those.
class ArDnpModel : public Model, public Denoiser {
 public:
  ArDnpModel(const ArDnp& options, int outputs, std::unique_ptr<Model> base)
      : levels_(options.layers()),
        outputs_(outputs),
        beta_(Beta(options.max_noise_variance(), levels_ - 1)),
        base_(std::move(base)) {}

  Capabilities capabilities() const override {
    Capabilities capabilities = base_->capabilities();
    capabilities.exact_density = false;
    return capabilities;
  }

  std::unique_ptr<Distribution> Predict(
      const Points& /*context*/, const Inputs& /*targets*/) const override {
    TORCH_CHECK(false, "an AR DNP predicts through [np.denoising] only");
  }

  NamedTensors Parameters() const override {
    return WithPrefix("base.", base_->Parameters());
  }

  std::string_view default_objective() const override {
    return "np.level_likelihood";
  }

  const Denoiser* denoiser() const override { return this; }

  int levels() const override { return levels_; }

  std::unique_ptr<Distribution> PredictLevel(
      const Points& context, const Chains& chains, const Inputs& targets,
      const at::Tensor& level) const override {
    const at::Tensor& channel = context.inputs.channel;
    const Points renumbered = {
        {context.inputs.x,
         channel.add(channel.ge(outputs_), (levels_ - 1) * outputs_)},
        context.y};
    const at::Tensor output = targets.channel.add(level.unsqueeze(1), outputs_)
                                  .where(targets.Mask(), kPadding);
    return base_->Predict(Join(renumbered, NoisierLevels(chains, level)),
                          {targets.x, output});
  }

  Chains AddNoise(const Points& clean, Streams streams) const override {
    std::vector<at::Tensor> chain = {clean.y};
    for (int level = 1; level < levels_; ++level) {
      const at::Tensor noise =
          Normals(ForkEach(streams, level, 1), clean.inputs.size());
      chain.push_back(chain.back().mul(std::sqrt(1 - beta_)).add(noise, beta_));
    }
    return {clean.inputs, at::stack(chain, 1)};
  }

  at::Tensor NoiseLogDensity(const Chains& chains) const override {
    const at::Tensor steps = chains.values.slice(1, 1).sub(
        chains.values.slice(1, 0, -1), std::sqrt(1 - beta_));
    return NormalLogDensity(steps,
                            at::scalar_tensor(beta_ * beta_, steps.options()))
        .where(chains.inputs.Mask().unsqueeze(1), 0)
        .sum({1, 2});
  }

 private:
  // The levels 1 to F as context points. Those that are not noisier than the
  // task's own level are padding: the thesis's task masking.
  Points NoisierLevels(const Chains& chains, const at::Tensor& level) const {
    const Inputs& inputs = chains.inputs;
    const at::Tensor noisy =
        at::arange(1, levels_, level.options()).view({1, -1, 1});
    const at::Tensor seen = noisy.gt(level.view({-1, 1, 1}))
                                .logical_and(inputs.Mask().unsqueeze(1));
    const at::Tensor channel = inputs.channel.unsqueeze(1).add(noisy, outputs_);
    return {{inputs.x.repeat({1, levels_ - 1, 1}),
             channel.where(seen, kPadding).flatten(1)},
            chains.values.slice(1, 1).where(seen, 0).flatten(1)};
  }

  int levels_;
  int outputs_;
  double beta_;
  std::unique_ptr<Model> base_;
};

ModelRegistry::Created CreateArDnp(const ArDnp& options, const Shape& shape,
                                   Random random) {
  Shape base_shape = shape;
  base_shape.outputs *= options.layers();
  if (base_shape.channels() > kMaxBaseChannels) {
    return absl::InvalidArgumentError(
        absl::StrCat("the base model would have ", base_shape.channels(),
                     " channels, and the limit is ", kMaxBaseChannels));
  }
  ABSL_ASSIGN_OR_RETURN(
      std::unique_ptr<Model> base,
      ModelRegistry::Create(options.base(), base_shape, random));
  if (!base->capabilities().exact_density) {
    return absl::InvalidArgumentError(
        "an AR DNP needs a base model whose density has a closed form");
  }
  return std::make_unique<ArDnpModel>(options, shape.outputs, std::move(base));
}

NP_REGISTER(ModelRegistry, ar_dnp, CreateArDnp);

}  // namespace
}  // namespace np
