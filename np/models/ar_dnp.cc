#include <ATen/ops/arange.h>

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "np/core/model.h"
#include "np/models/ar_dnp.pb.h"
#include "np/models/by_task.h"
#include "np/models/denoising_step.h"
#include "np/models/noising.h"

namespace np {
namespace {

constexpr int kMaxBaseChannels = 1024;

// Level f of output c is the base models' channel f * outputs + c. Any side
// channels follow all of those. A joint base has each level as an output, and a
// split one predicts its own level as the outputs from 0 on.
class ArDnpModel : public Model, public Denoiser {
 public:
  ArDnpModel(const ArDnp& options, const Shape& shape, Noising noising,
             std::optional<DenoisingStep> step,
             std::vector<std::unique_ptr<Model>> bases)
      : auxiliary_(options.auxiliary()),
        markov_(options.markov()),
        shape_(shape),
        noising_(std::move(noising)),
        step_(std::move(step)),
        bases_(std::move(bases)) {}

  Capabilities capabilities() const override {
    Capabilities capabilities = bases_[0]->capabilities();
    capabilities.exact_density = levels() == 1;
    // A step pairs each target with the chains' point in the same place.
    if (step_) {
      capabilities.consistent = false;
      if (capabilities.max_input_dims < Capabilities().max_input_dims) {
        --capabilities.max_input_dims;
      }
    }
    return capabilities;
  }

  std::unique_ptr<Distribution> Predict(const Points& context,
                                        const Inputs& targets) const override {
    return OnlyLayer().Predict(context, targets);
  }

  std::unique_ptr<Conditioner> Condition(const Points& context) const override {
    return OnlyLayer().Condition(context);
  }

  NamedTensors Parameters() const override {
    if (bases_.size() == 1) return WithPrefix("base.", bases_[0]->Parameters());
    NamedTensors parameters;
    for (int level = 0; level < levels(); ++level) {
      parameters.merge(WithPrefix(absl::StrCat("level.", level, "."),
                                  bases_[level]->Parameters()));
    }
    return parameters;
  }

  std::string_view default_objective() const override {
    return "np.level_likelihood";
  }

  const Denoiser* denoiser() const override { return this; }

  int levels() const override { return noising_.levels(); }

  int64_t auxiliary_points() const override { return auxiliary_.points(); }

  Inputs NoisyInputs(const Inputs& targets, Streams streams) const override {
    if (auxiliary_points() == 0) return targets;
    std::vector<TaskData> tasks;
    for (Random random : streams) {
      PointList& points = tasks.emplace_back().targets;
      for (int64_t n = 0; n < auxiliary_points() * shape_.outputs; ++n) {
        for (int dim = 0; dim < shape_.input_dims; ++dim) {
          points.x.push_back(
              random.Uniform(auxiliary_.min_input(), auxiliary_.max_input()));
        }
        points.channel.push_back(n / auxiliary_points());
        points.y.push_back(0);
      }
    }
    return Batch(tasks, shape_.input_dims).targets.inputs;
  }

  std::unique_ptr<Distribution> PredictLevel(
      const Points& context, const Chains& chains, const Inputs& targets,
      const at::Tensor& level) const override {
    const at::Tensor& channel = context.inputs.channel;
    const Points seen =
        Join({{context.inputs.x, channel.add(channel.ge(shape_.outputs),
                                             (levels() - 1) * shape_.outputs)},
              context.y},
             SeenLevels(chains, level));
    if (!step_) return PredictBase(seen, targets, level);
    const at::Tensor noisier = DenoisingStep::Noisier(chains, level);
    return InOuterUnits(
        PredictBase({step_->WithCovariate(seen.inputs, seen.y.mul(0)), seen.y},
                    step_->WithCovariate(targets, noisier), level),
        step_->UnitsAt(noisier, level), targets.Mask());
  }

  LevelNoise Noise(int level) const override { return noising_.Noise(level); }

  Chains AddNoise(const Points& clean, Streams streams) const override {
    return noising_.Add(clean, streams);
  }

  at::Tensor NoiseLogDensity(const Chains& chains) const override {
    return noising_.LogDensity(chains);
  }

 private:
  const Model& OnlyLayer() const {
    TORCH_CHECK(levels() == 1,
                "an AR DNP predicts through [np.denoising] only");
    return *bases_[0];
  }

  std::unique_ptr<Distribution> PredictBase(const Points& seen,
                                            const Inputs& targets,
                                            const at::Tensor& level) const {
    if (bases_.size() == 1) {
      const at::Tensor output =
          targets.channel.add(level.unsqueeze(1), shape_.outputs);
      return bases_[0]->Predict(
          seen, {targets.x, output.where(targets.Mask(), kPadding)});
    }
    std::vector<PartialPrediction> parts;
    for (int f = 0; f < levels(); ++f) {
      const at::Tensor tasks = level.eq(f).nonzero().flatten();
      if (tasks.numel() == 0) continue;
      parts.push_back({tasks, bases_[f]->Predict(seen.Select(tasks),
                                                 targets.Select(tasks))});
    }
    return JoinByTask(std::move(parts));
  }

  // The chains as context points. Those that are neither known nor noisier than
  // the task's own level are padding: the thesis's task masking.
  Points SeenLevels(const Chains& chains, const at::Tensor& level) const {
    const Inputs& inputs = chains.inputs;
    const at::Tensor own = level.view({-1, 1, 1});
    at::Tensor each = at::arange(chains.known.defined() ? 0 : 1,
                                 markov_ ? 2 : levels(), level.options())
                          .view({1, -1, 1});
    if (markov_) each = each.add(own);
    const at::Tensor last_hidden =
        chains.known.defined() ? own.add(chains.known.unsqueeze(1), -1) : own;
    const at::Tensor seen = each.gt(last_hidden)
                                .logical_and(each.lt(levels()))
                                .logical_and(inputs.Mask().unsqueeze(1));
    const at::Tensor channel =
        inputs.channel.unsqueeze(1).add(each, shape_.outputs);
    return {{inputs.x.repeat({1, each.size(1), 1}),
             channel.where(seen, kPadding).flatten(1)},
            chains.values.take_along_dim(each.clamp_max(levels() - 1), 1)
                .where(seen, 0)
                .flatten(1)};
  }

  ArDnp::Auxiliary auxiliary_;
  bool markov_;
  Shape shape_;
  Noising noising_;
  std::optional<DenoisingStep> step_;
  std::vector<std::unique_ptr<Model>> bases_;
};

absl::StatusOr<Noising> CreateNoising(const ArDnp& options) {
  const int steps = options.layers() - 1;
  std::vector<double> betas(options.relative_beta().begin(),
                            options.relative_beta().end());
  if (betas.empty()) betas.assign(steps, 1);
  if (std::ssize(betas) != steps) {
    return absl::InvalidArgumentError(
        absl::StrCat(options.layers(), " layers need ", steps,
                     " values of relative_beta, not ", betas.size()));
  }
  return Noising::Create(std::move(betas), options.max_noise_variance());
}

ModelRegistry::Created CreateArDnp(const ArDnp& options, const Shape& shape,
                                   Random random) {
  if (options.auxiliary().min_input() > options.auxiliary().max_input()) {
    return absl::InvalidArgumentError("min_input exceeds max_input");
  }
  if (options.predict_clean() && options.auxiliary().points() > 0) {
    return absl::InvalidArgumentError(
        "predict_clean needs the levels at the targets, and so no auxiliary "
        "points");
  }
  ABSL_ASSIGN_OR_RETURN(Noising noising, CreateNoising(options));
  const bool split = options.split() && options.layers() > 1;
  Shape base_shape = shape;
  (split ? base_shape.side_channels : base_shape.outputs) +=
      (options.layers() - 1) * shape.outputs;
  if (base_shape.channels() > kMaxBaseChannels) {
    return absl::InvalidArgumentError(
        absl::StrCat("the base model would have ", base_shape.channels(),
                     " channels, and the limit is ", kMaxBaseChannels));
  }
  std::optional<DenoisingStep> step;
  if (options.predict_clean() && options.layers() > 1) {
    step.emplace(noising, shape);
  }
  std::vector<std::unique_ptr<Model>> bases(split ? options.layers() : 1);
  for (int i = 0; i < std::ssize(bases); ++i) {
    ABSL_ASSIGN_OR_RETURN(
        bases[i],
        ModelRegistry::Create(options.base(),
                              step ? step->Widen(base_shape, i) : base_shape,
                              split ? random.Fork(i) : random));
    if (const Capabilities can = bases[i]->capabilities();
        !can.exact_density || !can.real_line) {
      return absl::InvalidArgumentError(
          "an AR DNP needs a base model whose density has a closed form, on "
          "the whole real line");
    }
    // A fixed model would not keep the floor on its variance.
    if (step && !bases[i]->capabilities().trainable) {
      return absl::InvalidArgumentError("predict_clean needs a trainable base");
    }
  }
  return std::make_unique<ArDnpModel>(options, shape, std::move(noising),
                                      std::move(step), std::move(bases));
}

NP_REGISTER(ModelRegistry, ar_dnp, CreateArDnp);

}  // namespace
}  // namespace np
