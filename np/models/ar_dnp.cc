#include <ATen/ops/arange.h>

#include <memory>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "np/core/model.h"
#include "np/models/ar_dnp.pb.h"
#include "np/models/by_task.h"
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
             std::vector<std::unique_ptr<Model>> bases)
      : auxiliary_(options.auxiliary()),
        shape_(shape),
        noising_(std::move(noising)),
        bases_(std::move(bases)) {}

  Capabilities capabilities() const override {
    Capabilities capabilities = bases_[0]->capabilities();
    capabilities.exact_density = levels() == 1;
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

  // The chains as context points. Those that are neither known nor noisier than
  // the task's own level are padding: the thesis's task masking.
  Points SeenLevels(const Chains& chains, const at::Tensor& level) const {
    const Inputs& inputs = chains.inputs;
    const int first = chains.known.defined() ? 0 : 1;
    const at::Tensor each =
        at::arange(first, levels(), level.options()).view({1, -1, 1});
    at::Tensor last_hidden = level.view({-1, 1, 1});
    if (chains.known.defined()) {
      last_hidden = last_hidden.add(chains.known.unsqueeze(1), -1);
    }
    const at::Tensor seen =
        each.gt(last_hidden).logical_and(inputs.Mask().unsqueeze(1));
    const at::Tensor channel =
        inputs.channel.unsqueeze(1).add(each, shape_.outputs);
    return {{inputs.x.repeat({1, levels() - first, 1}),
             channel.where(seen, kPadding).flatten(1)},
            chains.values.slice(1, first).where(seen, 0).flatten(1)};
  }

  ArDnp::Auxiliary auxiliary_;
  Shape shape_;
  Noising noising_;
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
  std::vector<std::unique_ptr<Model>> bases(split ? options.layers() : 1);
  for (size_t i = 0; i < bases.size(); ++i) {
    ABSL_ASSIGN_OR_RETURN(
        bases[i], ModelRegistry::Create(options.base(), base_shape,
                                        split ? random.Fork(i) : random));
    if (const Capabilities can = bases[i]->capabilities();
        !can.exact_density || !can.real_line) {
      return absl::InvalidArgumentError(
          "an AR DNP needs a base model whose density has a closed form, on "
          "the whole real line");
    }
  }
  return std::make_unique<ArDnpModel>(options, shape, std::move(noising),
                                      std::move(bases));
}

NP_REGISTER(ModelRegistry, ar_dnp, CreateArDnp);

}  // namespace
}  // namespace np
