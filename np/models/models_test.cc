// The models against oracles: the neuralprocesses library, whose results are in
// testdata/, and closed forms.

#include <ATen/ops/eye.h>
#include <ATen/ops/full.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/zeros.h>
#include <gtest/gtest.h>

#include <cmath>
#include <memory>
#include <string>

#include "np/core/model_file.h"
#include "np/core/safetensors.h"
#include "np/testing/fixtures.h"

namespace np {
namespace {

// A Gaussian's covariance, from its density alone: the log-density is
// quadratic, so its second differences are exactly minus the precision.
at::Tensor CovarianceOf(const Distribution& prediction) {
  const at::Tensor mean = prediction.Mean().unsqueeze(1);
  const int64_t n = mean.size(2);
  const at::Tensor steps = at::eye(n, at::kDouble);
  const at::Tensor pairs =
      steps.unsqueeze(0).add(steps.unsqueeze(1)).view({n * n, n});
  const at::Tensor single = prediction.LogDensity(mean.add(steps));
  return single.unsqueeze(1)
      .add(single.unsqueeze(2))
      .sub(prediction.LogDensity(mean.add(pairs)).view({-1, n, n}))
      .sub(prediction.LogDensity(mean).unsqueeze(2))
      .inverse();
}

class ReferenceTest : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Models, ReferenceTest,
                         testing::Values("conv_cnp", "conv_gnp", "conv_gnp_2d",
                                         "ar_dnp"),
                         [](const auto& info) { return info.param; });

TEST_P(ReferenceTest, AgreesGivenItsWeights) {
  const Safetensors file = ReadSafetensors("np/models/testdata/reference_" +
                                           GetParam() + ".safetensors")
                               .value();
  const auto points = [&file](const std::string& name) {
    const at::Tensor& y = file.tensors.at(name + ".y");
    return Points{
        {file.tensors.at(name + ".x"), at::zeros(y.sizes(), at::kLong)}, y};
  };
  const Points context = points("context");
  const Points targets = points("targets");
  const auto model =
      MakeModel(file.metadata.at("model"),
                {.input_dims = static_cast<int>(context.inputs.x.size(2))});
  NamedTensors weights = file.tensors;
  std::erase_if(weights, [](const auto& entry) {
    return !entry.first.starts_with("weights/");
  });
  ASSERT_EQ(LoadWeights(weights, WithPrefix("weights/", model->Parameters())),
            absl::OkStatus());

  const auto compare = [&](const Distribution& prediction, const at::Tensor& y,
                           int level) {
    const auto expect = [&](const at::Tensor& actual, const std::string& name) {
      const at::Tensor& all = file.tensors.at(name);
      EXPECT_LT(
          actual.sub(level < 0 ? all : all[level]).abs().max().item<double>(),
          1e-4)
          << name << " at level " << level;
    };
    expect(prediction.Mean(), "mean");
    expect(CovarianceOf(prediction), "covariance");
    expect(prediction.LogDensity(y), "log_density");
  };
  const Denoiser* denoiser = model->denoiser();
  if (denoiser == nullptr) {
    return compare(*model->Predict(context, targets.inputs), targets.y, -1);
  }
  const Chains chains = {targets.inputs, file.tensors.at("chain")};
  for (int level = 0; level < denoiser->levels(); ++level) {
    compare(*denoiser->PredictLevel(context, chains, targets.inputs,
                                    at::full({2}, level, at::kLong)),
            chains.values.select(1, level), level);
  }
}

TEST(Models, HaveTheReferencesParameterCounts) {
  EXPECT_EQ(CountParameters(*MakeModel("[np.conv_cnp] {}")), 329'220);
  EXPECT_EQ(CountParameters(*MakeModel("[np.conv_gnp] { waves: 0 }")), 337'540);
  EXPECT_EQ(CountParameters(*MakeModel(
                "[np.ar_dnp] { base { [np.conv_gnp] { waves: 0 } } }")),
            352'333);
}

TEST(ExactGp, MatchesTheClosedFormForOnePoint) {
  const TaskData data = {{{0}, {0}, {2}}, {{0.5}, {0}, {0}}};
  const Task task = Batch({&data, 1}, 1);
  const auto prediction = MakeModel(
                              "[np.exact_gp] { kernel { length_scale: 0.5 } "
                              "variance: 3 noise_variance: 1 }")
                              ->Predict(task.context, task.targets.inputs);
  const double k = 3 * std::exp(-0.5);
  EXPECT_NEAR(prediction->Mean().item<double>(), k / 4 * 2, 1e-12);
  EXPECT_NEAR(prediction->Variance().item<double>(), 4 - k * k / 4, 1e-12);
}

TEST(ExactGp, TheDiagonalOneScoresTheMarginals) {
  const Task task = RandomBatch({}, {0, 5}, 9);
  const auto predict = [&](const char* text) {
    return MakeModel(text)->Predict(task.context, task.targets.inputs);
  };
  EXPECT_LT(Discrepancy(predict("[np.exact_gp] { diagonal: true }")
                            ->LogDensity(task.targets.y),
                        predict("[np.exact_gp] {}")
                            ->MarginalLogDensity(task.targets.y)
                            .sum(1)),
            1e-12);
}

TEST(ArDnp, NoisesWithTheThesisBeta) {
  constexpr double kBeta = 0.085257;  // For F = 3 and a variance of 0.02.
  const auto model = MakeModel("[np.ar_dnp] { base { [np.exact_gp] {} } }");
  const Points clean = RandomBatch({}, {0}, 200'000).targets;
  clean.y.fill_(1);
  const Chains chains = model->denoiser()->AddNoise(clean, MakeStreams(1));
  const at::Tensor levels = chains.values[0];
  EXPECT_TRUE(levels[0].equal(clean.y[0]));
  EXPECT_NEAR(levels[1].std().item<double>(), kBeta, 5e-4);
  EXPECT_NEAR(levels[3].mean().item<double>(), std::pow(1 - kBeta, 1.5), 1e-3);
  EXPECT_NEAR(levels[3].var().item<double>(), 0.02, 2e-4);

  // Without noise, each of the three steps is at the peak of its density.
  const TaskData one = {{}, {{0}, {0}, {0}}};
  const Chains still = {Batch({&one, 1}, 1).targets.inputs,
                        at::zeros({1, 4, 1}, at::kDouble)};
  EXPECT_NEAR(model->denoiser()->NoiseLogDensity(still).item<double>(),
              -3 * std::log(kBeta * std::sqrt(2 * M_PI)), 1e-4);
}

}  // namespace
}  // namespace np
