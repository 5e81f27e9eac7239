// The deployments against closed forms and numerical integration.

#include <ATen/ops/eye.h>
#include <ATen/ops/linspace.h>
#include <ATen/ops/zeros.h>
#include <gtest/gtest.h>

#include <cmath>
#include <memory>
#include <string>

#include "np/core/gaussian.h"
#include "np/deploy/linear_gaussian.pb.h"
#include "np/testing/fixtures.h"

namespace np {
namespace {

constexpr char kGp[] =
    "[np.exact_gp] { kernel { length_scale: 1 } noise_variance: 0.05 }";

void ExpectMoments(const at::Tensor& samples, const at::Tensor& mean,
                   const at::Tensor& covariance) {
  // Four standard errors, for variances up to one.
  const double tolerance = 4 * std::sqrt(2.0 / samples.size(0));
  EXPECT_LT(Discrepancy(samples.mean(0), mean), tolerance);
  EXPECT_LT(Discrepancy(samples.t().cov(), covariance), tolerance);
}

TEST(Autoregressive, GivesAnExactGpsJointDensityInAnyOrder) {
  for (const Shape& shape : {Shape{}, Shape{.input_dims = 2, .outputs = 2}}) {
    for (const char* text : {kGp,
                             "[np.exact_gp] { noise_variance: 1e-6 kernel { "
                             "length_scale: 0.05 } }"}) {
      const auto model = MakeModel(text, shape);
      const Task task = RandomBatch(shape, {0, 1, 8}, 12);
      const at::Tensor joint =
          MakeDeployment("[np.direct] {}")
              ->LogLikelihood(*model, task, MakeStreams(3));
      for (int order = 0; order < 4; ++order) {
        EXPECT_LT(Discrepancy(
                      MakeDeployment("[np.autoregressive] {}")
                          ->LogLikelihood(*model, task, MakeStreams(3, order)),
                      joint),
                  1e-8);
      }
    }
  }
}

TEST(Autoregressive, DrawsAnotherOrderFromAnotherStream) {
  const auto model =
      MakeModel("[np.conv_gnp] { network { channels: 8 levels: 3 } }");
  const Task task = RandomBatch({}, {3}, 12, 0, /*extent=*/0.2);
  const auto deployment = MakeDeployment("[np.autoregressive] {}");
  EXPECT_GT(
      Discrepancy(deployment->LogLikelihood(*model, task, MakeStreams(1, 0)),
                  deployment->LogLikelihood(*model, task, MakeStreams(1, 1))),
      1e-5);
}

TEST(Deployments, SampleAGpsPrior) {
  const TaskData data = {{}, {{0, 0.5, 2}, {0, 0, 0}, {0, 0, 0}}};
  const Task task = Batch({&data, 1}, 1);
  const at::Tensor x = task.targets.inputs.x[0];
  const at::Tensor covariance =
      x.sub(x.t()).square().mul(-0.5).exp().add(at::eye(3), 0.05);
  for (const char* text : {"[np.direct] {}", "[np.autoregressive] {}"}) {
    ExpectMoments(MakeDeployment(text)->Sample(*MakeModel(kGp), task.context,
                                               task.targets.inputs, 8'000,
                                               MakeStreams(1))[0],
                  at::zeros({3}), covariance);
  }
}

// Level 2 is kMean, plus one draw of variance kShared for all targets, plus
// noise. Each other level is kSlope times the one above it, plus noise.
constexpr double kMean = 0.3;
constexpr double kShared = 0.25;
constexpr double kSlope = 0.9;
constexpr double kNoise = 0.12;

class LinearGaussianModel : public Model {
 public:
  LinearGaussianModel(const LinearGaussian& /*options*/, const Shape& /*shape*/,
                      Random /*random*/) {}

  Capabilities capabilities() const override { return {.trainable = false}; }

  std::unique_ptr<Distribution> Predict(const Points& context,
                                        const Inputs& targets) const override {
    const at::Tensor above =
        targets.x.eq(context.inputs.x.mT())
            .logical_and(targets.channel.unsqueeze(2).add(1).eq(
                context.inputs.channel.unsqueeze(1)));
    const at::Tensor top = targets.channel.eq(2).to(at::kDouble);
    return std::make_unique<LowRankGaussian>(
        above.mul(context.y.unsqueeze(1)).sum(2).mul(kSlope).add(top, kMean),
        top.mul(0).add(kNoise), top.mul(std::sqrt(kShared)).unsqueeze(2),
        targets.Mask());
  }
};

NP_REGISTER(ModelRegistry, linear_gaussian, kConstruct<LinearGaussianModel>);

class LinearChainTest : public testing::Test {
 protected:
  static constexpr double kGain = kSlope * kSlope;

  const std::unique_ptr<Model> model_ = MakeModel(
      "[np.ar_dnp] { layers: 3 max_noise_variance: 0.4 base { "
      "[np.linear_gaussian] {} } }");
  const TaskData data_ = {{}, {{0, 1}, {0, 0}, {0.7, -0.1}}};
  const Task task_ = Batch({&data_, 1}, 1);
  const at::Tensor mean_ = at::zeros({2}, at::kDouble).add(kGain * kMean);
  const at::Tensor covariance_ = at::eye(2, at::kDouble)
                                     .mul(kNoise * (1 + kGain + kGain * kGain))
                                     .add(kGain * kGain * kShared);
};

TEST_F(LinearChainTest, AllThreeEstimatorsConvergeToTheClosedForm) {
  const at::Tensor residual = task_.targets.y[0].sub(mean_);
  const double exact =
      -0.5 * (residual.dot(covariance_.inverse().mv(residual)).item<double>() +
              covariance_.mul(2 * M_PI).logdet().item<double>());
  for (const std::string chains :
       {"model_chains: 100000 noising_chains: 0",
        "model_chains: 0 noising_chains: 100000",
        "model_chains: 30000 noising_chains: 70000"}) {
    EXPECT_NEAR(MakeDeployment("[np.denoising] {" + chains + "}")
                    ->LogLikelihood(*model_, task_, MakeStreams(1))
                    .item<double>(),
                exact, 0.02)
        << chains;
  }
}

TEST_F(LinearChainTest, TheCombinedEstimateIsUnbiasedWithOneChainOfEachKind) {
  constexpr int kRepeats = 4'000;
  const at::Tensor same = at::zeros({kRepeats}, at::kLong);
  const at::Tensor densities =
      MakeDeployment("[np.denoising] { model_chains: 1 noising_chains: 1 }")
          ->LogLikelihood(
              *model_, {task_.context.Select(same), task_.targets.Select(same)},
              MakeStreams(kRepeats))
          .exp();
  const DenseGaussian exact(mean_.unsqueeze(0), covariance_.unsqueeze(0),
                            task_.targets.inputs.Mask());
  EXPECT_NEAR(densities.mean().item<double>(),
              exact.LogDensity(task_.targets.y).exp().item<double>(),
              4 * densities.std().item<double>() / std::sqrt(kRepeats));
}

TEST_F(LinearChainTest, SamplesHaveTheClosedFormsMoments) {
  ExpectMoments(MakeDeployment("[np.denoising] {}")
                    ->Sample(*model_, task_.context, task_.targets.inputs,
                             100'000, MakeStreams(1))[0],
                mean_, covariance_);
}

// With the true conditionals, p(y, z) / q(z | y) is p(y) for every chain.
TEST(Denoising, APerfectArDnpGivesItsGpsDensityInAnyBlocks) {
  const auto model = MakeModel(
      "[np.ar_dnp] { max_noise_variance: 0.3 base { [np.exact_gp] {"
      "  kernel { length_scale: 1 } noise_variance: 0.05 max_level_variance: "
      "0.3 } } }");
  const Task task = RandomBatch({}, {0, 1, 8}, 6);
  const at::Tensor exact =
      MakeDeployment("[np.direct] {}")
          ->LogLikelihood(*MakeModel(kGp), task, MakeStreams(3));
  const Task one = RandomBatch({}, {2}, 3);
  const auto posterior =
      MakeModel(kGp)->Predict(one.context, one.targets.inputs);
  const at::Tensor covariance =
      posterior->Sample(MakeStreams(200'000))[0].t().cov();
  for (const std::string blocks : {"", "blocks: 4", "blocks: [1, 2, 6, 50]"}) {
    const auto deployment = MakeDeployment(
        "[np.denoising] { model_chains: 0 noising_chains: 3 " + blocks + "}");
    EXPECT_LT(
        Discrepancy(deployment->LogLikelihood(*model, task, MakeStreams(3)),
                    exact),
        1e-8)
        << blocks;
    ExpectMoments(deployment->Sample(*model, one.context, one.targets.inputs,
                                     8'000, MakeStreams(1))[0],
                  posterior->Mean()[0], covariance);
  }
}

TEST(Denoising, RefusesWhatTheModelCannotDo) {
  const auto model = MakeModel(
      "[np.ar_dnp] { layers: 2 auxiliary { points: 1 } base { [np.exact_gp] {} "
      "} }");
  EXPECT_EQ(MakeDeployment("[np.denoising] {}")->Check(*model).message(),
            "with auxiliary points it needs noising_chains: 0, and no blocks");
  EXPECT_EQ(MakeDeployment("[np.denoising] { blocks: [1, 1, 1] }")
                ->Check(*model)
                .message(),
            "it has blocks for 3 layers, and the model has 2");
}

TEST(Denoising, TheDensityOfOneTargetIntegratesToOne) {
  const auto model = MakeModel(
      "[np.ar_dnp] { max_noise_variance: 0.5 base { [np.conv_gnp] {"
      "  rank: 4 network { points_per_unit: 8 levels: 2 channels: 8 } } } }");
  constexpr int kSteps = 61;
  const at::Tensor same = at::zeros({kSteps}, at::kLong);
  const Task one = RandomBatch({}, {4}, 1);
  const at::Tensor grid = at::linspace(-6, 6, kSteps, at::kDouble);
  const Task task = {one.context.Select(same),
                     {one.targets.inputs.Select(same), grid.unsqueeze(1)}};
  for (const std::string chains :
       {"noising_chains: 0", "noising_chains: 128"}) {
    const at::Tensor densities =
        MakeDeployment("[np.denoising] {" + chains + "}")
            ->LogLikelihood(*model, task, MakeStreams(kSteps))
            .exp();
    EXPECT_NEAR(densities.sum().item<double>() * 12 / (kSteps - 1), 1, 0.03)
        << chains;
  }
}

}  // namespace
}  // namespace np
