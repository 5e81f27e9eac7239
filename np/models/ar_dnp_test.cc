// The AR DNP's variants, each against what it must equal.

#include <ATen/ops/full.h>
#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <memory>
#include <string>

#include "np/core/model_file.h"
#include "np/testing/fixtures.h"

namespace np {
namespace {

constexpr char kBase[] =
    "[np.conv_gnp] { rank: 4 network { points_per_unit: 8 levels: 2 channels: "
    "8 } }";

std::string ArDnp(const std::string& options) {
  return "[np.ar_dnp] { " + options + " base { " + kBase + " } }";
}

TEST(ArDnp, WithOneLayerIsExactlyItsBase) {
  const auto base = MakeModel(kBase);
  const Task task = RandomBatch({}, {0, 7}, 9);
  const auto score = [&](const Model& model, const char* deployment) {
    return MakeDeployment(deployment)
        ->LogLikelihood(model, task, MakeStreams(2));
  };
  for (const char* options : {"layers: 1", "layers: 1 split: true"}) {
    const auto model = MakeModel(ArDnp(options));
    for (const char* deployment :
         {"[np.direct] {}", "[np.autoregressive] {}"}) {
      EXPECT_TRUE(score(*model, deployment).equal(score(*base, deployment)));
    }
    EXPECT_LT(Discrepancy(score(*model, "[np.denoising] {}"),
                          score(*base, "[np.direct] {}")),
              1e-12);
    EXPECT_TRUE(DefaultObjective(*model)
                    ->Value(*model, task, MakeStreams(2))
                    .equal(DefaultObjective(*base)->Value(*base, task,
                                                          MakeStreams(2))));
  }
}

TEST(ArDnp, WithOneLayerInBlocksOfOneIsAutoregressive) {
  const auto model = MakeModel(ArDnp("layers: 1"));
  const Task task = RandomBatch({}, {0, 7}, 9);
  EXPECT_LT(
      Discrepancy(
          MakeDeployment(
              "[np.denoising] { model_chains: 1 noising_chains: 0 blocks: 9 }")
              ->LogLikelihood(*model, task, MakeStreams(2)),
          MakeDeployment("[np.autoregressive] {}")
              ->LogLikelihood(*model, task, MakeStreams(2))),
      1e-6);
}

TEST(ArDnp, SplitPredictsEachTaskWithItsOwnLevelsNetworkAlone) {
  const auto model = MakeModel(ArDnp("layers: 3 split: true"));
  const Denoiser& denoiser = *model->denoiser();
  const Task task = RandomBatch({}, {3, 0, 5, 2}, 6);
  const Chains chains = denoiser.AddNoise(task.targets, MakeStreams(4));
  const auto predict = [&](const at::Tensor& level) {
    return denoiser.PredictLevel(task.context, chains, chains.inputs, level);
  };
  const at::Tensor levels = at::tensor({2, 0, 2, 0}, at::kLong);
  const auto mixed = predict(levels);
  for (int64_t b = 0; b < 4; ++b) {
    const auto alone = predict(levels[b].repeat({4}));
    EXPECT_LT(Discrepancy(mixed->Sample(MakeStreams(8))[b],
                          alone->Sample(MakeStreams(8))[b]),
              1e-6);
    EXPECT_LT(Discrepancy(mixed->LogDensity(task.targets.y)[b],
                          alone->LogDensity(task.targets.y)[b]),
              1e-6);
    EXPECT_LT(Discrepancy(mixed->Quantile(0.9)[b], alone->Quantile(0.9)[b]),
              1e-6);
  }
  mixed->LogDensity(task.targets.y).sum().backward();
  for (const auto& [name, parameter] : model->Parameters()) {
    EXPECT_EQ(parameter.grad().defined(), !name.starts_with("level.1."))
        << name;
  }
}

TEST(ArDnp, ScalesItsRelativeBetasToTheMaximumVariance) {
  // The betas 0.1 and 0.3 make a variance of 0.01 * 0.7 + 0.09.
  const auto model = MakeModel(
      ArDnp("layers: 3 relative_beta: [1, 3] max_noise_variance: 0.097"));
  const Denoiser& denoiser = *model->denoiser();
  EXPECT_NEAR(denoiser.Noise(1).variance, 0.01, 1e-12);
  EXPECT_NEAR(denoiser.Noise(2).gain, std::sqrt(0.9 * 0.7), 1e-12);

  const Points clean = RandomBatch({}, {0}, 100'000).targets;
  clean.y.fill_(1);
  const Chains chains = denoiser.AddNoise(clean, MakeStreams(1));
  EXPECT_NEAR(chains.values[0][1].var().item<double>(), 0.01, 2e-4);
  EXPECT_NEAR(chains.values[0][2].var().item<double>(), 0.097, 2e-3);
  // The mean log-density is minus the entropy of the two steps.
  EXPECT_NEAR(denoiser.NoiseLogDensity(chains).item<double>() / 100'000,
              -std::log(2 * M_PI * M_E * 0.1 * 0.3), 0.015);
}

TEST(ArDnp, IfMarkovSeesTheNextLevelAsItOtherwiseDoesAndNoOther) {
  const auto all = MakeModel(ArDnp("layers: 4"));
  const auto markov = MakeModel(ArDnp("layers: 4 markov: true"));
  const Task task = RandomBatch({}, {3, 0}, 6);
  const Chains chains = all->denoiser()->AddNoise(task.targets, MakeStreams(2));
  const auto means = [&](const Model& model, const at::Tensor& levels) {
    return model.denoiser()
        ->PredictLevel(task.context, chains, chains.inputs, levels)
        ->Mean();
  };
  const at::Tensor noisiest = at::tensor({2, 3}, at::kLong);
  EXPECT_LT(Discrepancy(means(*markov, noisiest), means(*all, noisiest)), 1e-6);

  const at::Tensor cleanest = at::tensor({0, 1}, at::kLong);
  const at::Tensor before = means(*markov, cleanest);
  chains.values.select(1, 3).add_(1);
  EXPECT_TRUE(means(*markov, cleanest).equal(before));
  chains.values.select(1, 2).add_(1);
  EXPECT_TRUE(means(*markov, cleanest)[0].equal(before[0]));
  EXPECT_FALSE(means(*markov, cleanest)[1].equal(before[1]));
}

// Each layer is then the noising process in reverse, so any one chain gives the
// exact density.
TEST(ArDnp, IsPerfectIfItsBaseKnowsTheCleanValue) {
  for (const std::string split : {"false", "true"}) {
    const auto model = MakeModel(
        "[np.ar_dnp] { predict_clean: true relative_beta: [1, 2, 5] "
        "max_noise_variance: 0.3 base { [np.trivial] {} } split: " +
        split + "}");
    for (const auto& [name, features] : model->Parameters()) {
      features.detach().copy_(at::tensor({0.75F, -100.0F}));
    }
    const Task task = RandomBatch({}, {0, 3}, 9);
    task.targets.y.fill_(0.75);
    const at::Tensor densities =
        MakeDeployment("[np.denoising] { model_chains: 0 noising_chains: 1 }")
            ->LogLikelihood(*model, task, MakeStreams(2));
    EXPECT_LT(
        Discrepancy(densities, at::full({2}, -4.5 * std::log(2 * M_PI * 1e-6),
                                        at::kDouble)),
        1e-6);
  }
}

TEST(ArDnp, GivesItsBaseTheNoisierValueAfterTheDatasCovariates) {
  const auto model = MakeModel(
      "[np.ar_dnp] { layers: 2 predict_clean: true base { [np.cnp] { encoder { "
      "[np.readout] { width: 1 layers: 0 } } } } }",
      {.input_dims = 2, .covariates = 1});
  // The mean is then the third of the numbers that are read.
  for (const auto& [name, parameter] : model->Parameters()) {
    parameter.detach().zero_();
    if (name.starts_with("base.read.") && parameter.dim() == 2) {
      parameter.detach()[2][0] = 1;
    }
  }
  const Task task = RandomBatch({.input_dims = 2}, {3}, 6);
  const Chains chains =
      model->denoiser()->AddNoise(task.targets, MakeStreams(1));
  EXPECT_LT(Discrepancy(model->denoiser()
                            ->PredictLevel(task.context, chains, chains.inputs,
                                           at::zeros({1}, at::kLong))
                            ->Mean(),
                        chains.values.select(1, 1)),
            1e-6);
}

TEST(ArDnp, RefusesOptionsThatDoNotFit) {
  const auto fault = [](const std::string& options) {
    return std::string(
        ModelRegistry::Create(Parse<ModelConfig>(ArDnp(options)), {}, Random(0))
            .status()
            .message());
  };
  EXPECT_EQ(fault("relative_beta: [1, 2]"),
            "4 layers need 3 values of relative_beta, not 2");
  EXPECT_THAT(fault("layers: 3 relative_beta: [2, 1] max_noise_variance: 0.9"),
              testing::HasSubstr("must be below 0.75"));
  EXPECT_THAT(fault("predict_clean: true auxiliary { points: 5 }"),
              testing::HasSubstr("no auxiliary points"));
}

// The density of one target, less the integral of two targets' over the second.
double Inconsistency(const std::string& options) {
  const auto model =
      MakeModel(ArDnp("layers: 2 max_noise_variance: 0.5 " + options));
  for (const auto& [name, parameter] : model->Parameters()) {
    if (name.ends_with("weight")) parameter.detach().mul_(2);
  }
  constexpr int kSteps = 401;
  constexpr double kStep = 0.1;
  std::vector<TaskData> tasks = {{{}, {{0}, {0}, {0.3}}}};
  for (int i = 0; i < kSteps; ++i) {
    tasks.push_back(
        {{}, {{0, 0.1}, {0, 0}, {0.3, (i - kSteps / 2.0) * kStep}}});
  }
  const at::Tensor densities =
      MakeDeployment("[np.denoising] { model_chains: 64 noising_chains: 0 }")
          ->LogLikelihood(*model, Batch(tasks, 1),
                          std::vector(tasks.size(), Random(0)))
          .exp();
  return std::abs(
      densities.slice(0, 1).sum().mul(kStep).div(densities[0]).item<double>() -
      1);
}

TEST(ArDnp, IsConsistentUnderMarginalisationOnlyWithAuxiliaryInputs) {
  EXPECT_LT(Inconsistency("auxiliary { points: 20 }"), 1e-5);
  EXPECT_GT(Inconsistency(""), 1e-3);
}

// Under these models the objectives have closed forms.
constexpr char kPerfect[] =
    "base { [np.exact_gp] { noise_variance: 0.1 max_level_variance: 0.04 } }";

TEST(LevelLikelihood, KeepsAuxiliaryPointsAndTargetsApart) {
  const auto model =
      MakeModel(std::string("[np.ar_dnp] { layers: 2 max_noise_variance: 0.04 "
                            "auxiliary { points: 1 } ") +
                kPerfect + "}");
  // The two points are so far apart that neither tells of the other.
  const std::vector<TaskData> tasks(4'000, {{}, {{0, 100}, {0, 0}, {0, 2}}});
  const at::Tensor values = DefaultObjective(*model)->Value(
      *model, Batch(tasks, 1), MakeStreams(4'000));
  const double clean = -0.5 * (std::log(2 * M_PI * 1.1) + 4 / 1.1);
  const at::Tensor is_clean = values.sub(clean).abs().lt(1e-9);
  EXPECT_NEAR(is_clean.sum().item<double>(), 2'000, 130);
  const double variance = 0.8 * 1.1 + 0.04;
  EXPECT_NEAR(
      values.masked_select(is_clean.logical_not()).mean().item<double>(),
      -0.5 * (std::log(2 * M_PI * variance) + 0.04 / variance), 0.005);
}

TEST(PartialLevelLikelihood, ScoresTheRestGivenWhatIsKnown) {
  const auto model =
      MakeModel(std::string("[np.ar_dnp] { layers: 1 ") + kPerfect + "}");
  const auto objective =
      ObjectiveRegistry::Create(
          Parse<ObjectiveConfig>("[np.partial_level_likelihood] { probability: "
                                 "1 marginal_weight: 1 }"))
          .value();
  const std::vector<TaskData> tasks(400, {{}, {{0, 0}, {0, 0}, {0, 0}}});
  const at::Tensor values =
      objective->Value(*model, Batch(tasks, 1), MakeStreams(400));
  const auto share = [&](double value) {
    return values.sub(value).abs().lt(1e-9).sum().item<int64_t>();
  };
  const int64_t both = share(-std::log(2 * M_PI * 1.1));
  EXPECT_NEAR(both, 200, 40);
  EXPECT_EQ(share(-0.5 * std::log(2 * M_PI * (1.1 - 1 / 1.1))), 400 - both);
}

}  // namespace
}  // namespace np
