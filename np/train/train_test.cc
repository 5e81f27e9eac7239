#include "np/train/train.h"

#include <ATen/Parallel.h>
#include <ATen/ops/linalg_eigvalsh.h>
#include <ATen/ops/linalg_qr.h>
#include <ATen/ops/logspace.h>
#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros.h>
#include <c10/core/GradMode.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include "np/core/gaussian.h"
#include "np/core/random_tensor.h"
#include "np/testing/fixtures.h"
#include "np/train/adam.h"
#include "np/train/eigenbasis.h"
#include "np/train/trainer.h"

namespace np {
namespace {

std::unique_ptr<DataSet> Sawtooth() {
  return DataRegistry::Create(Parse<DataConfig>("[np.sawtooth] {}")).value();
}

TEST(LearningRate, WarmsUpHoldsAndDecays) {
  const auto training = Parse<Training>(
      "tasks: 1595 learning_rate: 1 warm_up_steps: 10 decay_fraction: 0.5");
  EXPECT_EQ(Steps(training), 100);
  EXPECT_DOUBLE_EQ(LearningRate(training, 0), 0.1);
  EXPECT_DOUBLE_EQ(LearningRate(training, 30), 1);
  EXPECT_DOUBLE_EQ(LearningRate(training, 75), 0.5);
  EXPECT_DOUBLE_EQ(LearningRate(training, 99), 0.02);
}

TEST(Adam, FollowsItsEquationsOnTheClippedSumOfShards) {
  const at::Tensor x = at::zeros({2}).requires_grad_();
  Adam adam({x}, /*max_gradient_norm=*/1);
  const auto shard = [](float a, float b) {
    return Gradients{at::tensor({a, b})};
  };
  ASSERT_TRUE(
      adam.Step(std::vector<Gradients>{shard(3, 0), shard(0, 4), Gradients(1)},
                0.1));  // To (0.6, 0.8).
  ASSERT_TRUE(adam.Step(std::vector<Gradients>{shard(0.1, 0)}, 0.1));
  EXPECT_FALSE(adam.Step(std::vector<Gradients>{shard(NAN, 0)}, 0.1));
  const double first = (0.9 * 0.1 * 0.6 + 0.1 * 0.1) / (1 - 0.9 * 0.9);
  const double second =
      (0.999 * 0.001 * 0.36 + 0.001 * 0.01) / (1 - 0.999 * 0.999);
  EXPECT_NEAR(x[0].item<double>(), -0.1 - 0.1 * first / std::sqrt(second),
              1e-6);
}

// The loss |L x R - target|^2 couples all entries, with curvatures that span a
// factor of 10^6.
TEST(Adam, InItsEigenbasisSolvesACoupledProblemThatItOtherwiseCannot) {
  const auto stretch = [](int64_t size) {
    const at::Tensor turn =
        std::get<0>(at::linalg_qr(Normals(MakeStreams(size), size)));
    return turn.mul(at::logspace(-1.5, 0, size)).mm(turn.t()).to(at::kFloat);
  };
  const at::Tensor left = stretch(6);
  const at::Tensor right = stretch(9);
  const at::Tensor solution = Normals(MakeStreams(6, 1), 9).to(at::kFloat);
  const auto error = [&](int soap_interval) {
    constexpr int kSteps = 600;
    const at::Tensor x = at::zeros({6, 9});
    Adam adam({x}, INFINITY, soap_interval);
    for (int step = 0; step < kSteps; ++step) {
      const at::Tensor gradient =
          left.mm(left).mm(x.sub(solution)).mm(right).mm(right);
      adam.Step(std::vector<Gradients>{{gradient}},
                0.1 * (kSteps - step) / kSteps);
    }
    return x.sub(solution).norm().div(solution.norm()).item<double>();
  };
  EXPECT_GT(error(0), 0.2);
  EXPECT_LT(error(5), 0.05);
}

TEST(Adam, InItsEigenbasisStartsAsAdamAlsoWithAnAxisTooLongToTurn) {
  const at::Tensor gradient = Normals(MakeStreams(3), 600).to(at::kFloat);
  const at::Tensor x = at::zeros({3, 600});
  Adam({x}, INFINITY, 5).Step(std::vector<Gradients>{{gradient}}, 0.1);
  EXPECT_LT(Discrepancy(x, gradient.sign().mul(-0.1)), 1e-4);
}

TEST(Adam, InItsEigenbasisTakesABoundedStepAfterASparseGradient) {
  const at::Tensor x = at::zeros({2, 2});
  Adam adam({x}, INFINITY, 5);
  adam.Step(
      std::vector<Gradients>{
          {at::tensor({1.0F, 0.0F, 0.0F, 0.0F}).view({2, 2})}},
      0.1);
  adam.Step(std::vector<Gradients>{Gradients(1)}, 0.1);
  EXPECT_NEAR(x[0][0].item<double>(), -1.1, 1e-6);
}

TEST(Eigenbasis, DiagonalisesEachAxisAndKeepsAMean) {
  const at::Tensor gradient =
      Normals(MakeStreams(3), 20).view({3, 4, 5}).to(at::kFloat);
  Eigenbasis basis(gradient);
  const at::Tensor mean = basis.Observe(gradient).clone();
  basis.Refresh(mean);
  EXPECT_LT(Discrepancy(basis.Restore(mean), gradient), 1e-5);
  for (int axis = 0; axis < 3; ++axis) {
    const auto moments = [&](const at::Tensor& tensor) {
      const at::Tensor rows = tensor.movedim(axis, 0).flatten(1);
      return rows.mm(rows.t());
    };
    EXPECT_LT(Discrepancy(moments(mean),
                          at::linalg_eigvalsh(moments(gradient)).diag()),
              1e-5);
  }
}

TEST(Trainer, RepeatsExactlyAndBarelyDependsOnThreads) {
  const auto recipe = Parse<Recipe>(
      "training { batch_size: 5 validation_tasks: 12 warm_up_steps: 0 }");
  const auto train = [&](int threads) {
    at::set_num_threads(threads);
    const auto model = MakeModel(
        "[np.ar_dnp] { base { [np.conv_gnp] { network { channels: 8 levels: 3 "
        "} } } }");
    const auto data = Sawtooth();
    const auto objective = DefaultObjective(*model);
    Trainer trainer(recipe, *data, *objective, *model);
    const double before = trainer.Validate();
    for (int step = 0; step < 10; ++step) EXPECT_TRUE(trainer.Step(step).ok());
    return trainer.Validate() - before;
  };
  const double one_thread = train(1);
  const double two_threads = train(2);
  EXPECT_GT(two_threads, 0.05);
  EXPECT_EQ(train(2), two_threads);
  EXPECT_NEAR(one_thread, two_threads, 1e-5);
}

// Three targets at one input, whose values are 0, under a GP of variance 1 with
// noise of variance 1. Given k of them, the others' variance is 1 + 1 / (k +
// 1).
TEST(LeftToRight, ScoresWhatFollowsAPlaceThatIsMoreOftenEarly) {
  const auto model = MakeModel("[np.exact_gp] { noise_variance: 1 }");
  const auto values = [&](const PointList& targets, const char* options) {
    return ObjectiveRegistry::Create(Parse<ObjectiveConfig>(options))
        .value()
        ->Value(*model, Batch(std::vector<TaskData>(2'000, {{}, targets}), 1),
                MakeStreams(2'000));
  };
  const auto share = [](const at::Tensor& all, double value) {
    return all.sub(value).abs().lt(1e-9).mean(at::kDouble).item<double>();
  };
  const at::Tensor together =
      values({{0, 0, 0}, {0, 0, 0}, {0, 0, 0}}, "[np.left_to_right] {}");
  for (int k = 0; k < 3; ++k) {
    EXPECT_NEAR(
        share(together, -1.5 * std::log(2 * M_PI * (1 + 1.0 / (k + 1)))),
        std::sqrt((k + 1) / 3.0) - std::sqrt(k / 3.0), 0.04);
  }
  // Far apart, and with only the next one scored: first the left, with its 2.
  const at::Tensor apart =
      values({{50, 0}, {0, 0}, {0, 2}}, "[np.left_to_right] { horizon: 0.01 }");
  EXPECT_NEAR(share(apart, -std::log(4 * M_PI) - 2), std::sqrt(0.5), 0.04);
}

// Two targets at one input: variance 2 and covariance 1, and both values 0.
TEST(JointAndMarginals, WeighsTheTwoClosedForms) {
  const TaskData data = {{}, {{0, 0}, {0, 0}, {0, 0}}};
  const at::Tensor value =
      ObjectiveRegistry::Create(
          Parse<ObjectiveConfig>(
              "[np.joint_and_marginals] { marginal_weight: 0.25 }"))
          .value()
          ->Value(*MakeModel("[np.exact_gp] { noise_variance: 1 }"),
                  Batch({&data, 1}, 1), MakeStreams(1));
  EXPECT_NEAR(
      value.item<double>(),
      -std::log(2 * M_PI) - 0.5 * (0.75 * std::log(3) + 0.25 * std::log(4)),
      1e-12);
}

// Predicts one learned number. Under Adam it first moves by the learning rate
// at each step, and its variance turns negative above `limit`.
class Constant : public Model {
 public:
  explicit Constant(double limit) : limit_(limit) {}

  Capabilities capabilities() const override { return {}; }
  NamedTensors Parameters() const override { return {{"mean", mean_}}; }
  std::unique_ptr<Distribution> Predict(const Points& /*context*/,
                                        const Inputs& targets) const override {
    const at::Tensor mean = mean_.expand(targets.channel.sizes());
    return std::make_unique<DiagonalGaussian>(
        mean, mean.lt(limit_).mul(2).sub(1), targets.Mask());
  }

  double mean() const { return mean_.item<double>(); }

 private:
  double limit_;
  at::Tensor mean_ = at::zeros({1}).requires_grad_();
};

// The data's mean is 0.5.
absl::StatusOr<std::vector<Validation>> TrainConstant(
    Constant& model, const std::string& training,
    const Checkpoint& checkpoint = {}) {
  return Train(
      "constant",
      Parse<Recipe>("training { tasks: 64 warm_up_steps: 0 decay_fraction: 0 " +
                    training + "}"),
      *Sawtooth(), *DefaultObjective(model), model, checkpoint);
}

TEST(Train, KeepsTheBestWeightsAndNotTheLast) {
  Constant model(/*limit=*/10);
  // The first step lands on the best value, and momentum then overshoots it.
  EXPECT_THAT(TrainConstant(model, "learning_rate: 0.5").value(),
              testing::SizeIs(4));
  EXPECT_NEAR(model.mean(), 0.5, 1e-6);
}

TEST(Train, ValidatesNoMoreOftenThanAsked) {
  Constant model(/*limit=*/10);
  EXPECT_THAT(
      TrainConstant(model, "learning_rate: 0.01 validations: 3").value(),
      testing::SizeIs(2));
}

// Adam moves the mean by about the rate at each step.
TEST(Train, KeepsTheAverageOfTheWeights) {
  Constant model(/*limit=*/10);
  ASSERT_TRUE(TrainConstant(model, "learning_rate: 0.001 averaging: 1").ok());
  EXPECT_NEAR(model.mean(), 0.001 * (1 + 2 + 3 + 4) / 4, 2e-5);
}

TEST(Train, EndsAtTheFirstOfPatienceLastStepAndDeadline) {
  const auto last_step = [](const std::string& training, absl::Time deadline) {
    Constant model(/*limit=*/10);
    const auto recipe = Parse<Recipe>(
        "training { tasks: 160 warm_up_steps: 0 learning_rate: 0.5 " +
        training + "}");
    return Train("constant", recipe, *Sawtooth(), *DefaultObjective(model),
                 model, {}, deadline)
        ->back()
        .step;
  };
  EXPECT_EQ(last_step("", absl::InfiniteFuture()), 10);
  EXPECT_EQ(last_step("patience: 2", absl::InfiniteFuture()), 3);
  EXPECT_EQ(last_step("last_step: 7 validations: 2", absl::InfiniteFuture()),
            7);
  EXPECT_EQ(last_step("validations: 2", absl::InfinitePast()), 1);
}

TEST(Train, StopsAtALossThatIsNotFiniteAndKeepsTheGoodCheckpoint) {
  Constant model(/*limit=*/0.25);
  const Checkpoint checkpoint = {testing::TempDir() + "diverged"};
  EXPECT_EQ(
      TrainConstant(model, "learning_rate: 0.1 validations: 2", checkpoint)
          .status()
          .message(),
      "training constant stopped at step 4 of 4: the loss is not finite");
  EXPECT_NEAR(ReadModelFile(checkpoint.path)
                  .value()
                  .weights.at("best.mean")
                  .item<double>(),
              0.2, 0.01);
}

// In empty space a U-Net's features repeat, so the waves must carry the prior.
TEST(ConvGnp, LearnsAStationaryPriorOnlyWithItsWaves) {
  const auto gp = MakeModel(
      "[np.exact_gp] { kernel { length_scale: 0.25 } noise_variance: 0.05 }");
  const auto data = DataRegistry::Create(
                        Parse<DataConfig>("[np.gp] { noise_variance: 0.05 }"))
                        .value();
  const auto recipe = Parse<Recipe>(
      "sizes { max_context: 0 } training { tasks: 6000 batch_size: 8 "
      "learning_rate: 0.02 validations: 1 "
      "validation_tasks: 256 }");
  const auto kl = [&](const std::string& waves) {
    const auto model = MakeModel(
        "[np.conv_gnp] { rank: 8 network { channels: 8 } waves: " + waves +
        " }");
    const auto objective = DefaultObjective(*model);
    EXPECT_EQ(Train("conv_gnp", recipe, *data, *objective, *model).status(),
              absl::OkStatus());
    return Trainer(recipe, *data, *objective, *gp).Validate() -
           Trainer(recipe, *data, *objective, *model).Validate();
  };
  EXPECT_LT(kl("16"), 0.05);
  EXPECT_GT(kl("0"), 0.5);
}

}  // namespace
}  // namespace np
