#include <ATen/ops/full.h>
#include <ATen/ops/tensor.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "np/core/head.h"
#include "np/core/random_tensor.h"
#include "np/models/kriging/point_index.h"
#include "np/models/kriging/solve.h"
#include "np/testing/fixtures.h"

namespace np {
namespace {

TEST(LocalGp, WithAllNeighboursItsAutoregressionIsTheExactGp) {
  const Shape shape = {.input_dims = 2};
  const auto local = MakeModel("[np.local_gp] { neighbours: 40 }", shape);
  // Parameters are stored divided by 8.
  const NamedTensors parameters = local->Parameters();
  parameters.at("prior.log_rates")
      .detach()
      .fill_(std::log(std::sqrt(5) / 0.7) / 8);
  parameters.at("prior.log_noise").detach().fill_(std::log(0.1) / 8);
  parameters.at("prior.log_sizes")
      .detach()
      .copy_(at::tensor({std::log(2) / 8, -5.0}));
  const auto exact = MakeModel(
      "[np.exact_gp] { kernel { family: MATERN length_scale: 0.7 } variance: 4 "
      "noise_variance: 0.1 }",
      shape);
  const Task task = RandomBatch(shape, {0, 7, 25}, 12);
  EXPECT_LT(Discrepancy(MakeDeployment("[np.autoregressive] {}")
                            ->LogLikelihood(*local, task, MakeStreams(3)),
                        exact->Predict(task.context, task.targets.inputs)
                            ->LogDensity(task.targets.y)),
            1e-4);
}

// Two targets share some of 11 points, under two Matern terms and a flat one.
TEST(Kriging, AgreesWithADenseSolveAndItsGradient) {
  const std::vector<CovarianceTerm> terms = {{2, 3}, {1, 1}, {0, 2}};
  const at::Tensor features = Normals(MakeStreams(13), 11);
  features.select(1, 1).abs_().add_(0.05);
  features.requires_grad_();
  const at::Tensor neighbours =
      at::tensor({2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 11, 4, 3, -1, -1, -1, -1, -1},
                 at::kLong)
          .view({2, 9});
  const Kriged kriged = Kriged::Solve(features, neighbours, terms);

  at::Tensor covariance = features.select(1, 1).diag();
  int first = 2;
  for (const auto [dims, rank] : terms) {
    const at::Tensor z = features.narrow(1, first, dims);
    const at::Tensor a = features.narrow(1, first + dims, rank);
    const at::Tensor s =
        z.unsqueeze(0).sub(z.unsqueeze(1)).square().sum(2).add(1e-30).sqrt();
    covariance = covariance.add(
        a.mm(a.t()).mul(s.square().div(3).add(s).add(1)).mul(s.neg().exp()));
    first += dims + rank;
  }
  at::Tensor expected_loss = features.new_zeros({});
  for (const int t : {0, 1}) {
    const at::Tensor own = neighbours[t].masked_select(neighbours[t].ge(0));
    const at::Tensor inverse =
        covariance.index_select(0, own).index_select(1, own).inverse();
    const at::Tensor cross = covariance[t].index_select(0, own);
    const at::Tensor mean =
        inverse.mv(cross).dot(features.select(1, 0).index_select(0, own));
    const at::Tensor variance =
        covariance[t][t].sub(inverse.mv(cross).dot(cross));
    EXPECT_LT(Discrepancy(kriged.moments[t][kMeanResidual], mean), 1e-10);
    EXPECT_LT(Discrepancy(kriged.moments[t][kVariance], variance), 1e-10);
    EXPECT_LT(
        Discrepancy(
            kriged.parts[t].select(1, kPrecision).slice(0, 0, own.size(0)),
            inverse.diag()),
        1e-10);
    expected_loss = expected_loss.add(mean.square()).add(variance.square());
  }
  expected_loss.backward();
  const at::Tensor expected = features.grad().clone();
  features.mutable_grad().zero_();
  kriged.moments.square().sum().backward();
  EXPECT_LT(Discrepancy(features.grad(), expected), 1e-9);
}

TEST(PointIndex, FindsTheNearestPointsUnderItsMetric) {
  const Shape shape = {.input_dims = 2};
  for (int seed = 0; seed < 20; ++seed) {
    const auto [points, targets] = RandomTask(shape, 200, 1, Random(seed));
    PointIndex index(shape, {0.3, 2}, seed % 2);
    index.Add(points.x.data(), points.channel.data(), points.y.data(), 150);
    for (int i = 150; i < 200; ++i) {
      index.Add(&points.x[2 * i], &points.channel[i], &points.y[i], 1);
    }
    std::vector<int64_t> all(200);
    std::ranges::iota(all, 0);
    std::ranges::sort(all, {}, [&](int64_t i) {
      return std::hypot(0.3 * (points.x[2 * i] - targets.x[0]),
                        2 * (points.x[2 * i + 1] - targets.x[1]));
    });
    all.resize(9);
    EXPECT_EQ(index.Neighbours(targets.x.data(), 0, 9), all);
  }
}

TEST(PointIndex, ReadsOtherChannelsAtTheTargetAndAtTheEdgesOfAGap) {
  PointIndex index({.side_channels = 1}, {1});
  for (int step = 0; step < 40; ++step) {
    for (const int64_t channel : {0, 1}) {
      const double x = step;
      if (channel == 1 || step < 10 || step > 30) {
        index.Add(&x, &channel, &x, 1);
      }
    }
  }
  const double target = 20.1;
  std::vector<double> found;
  for (const int64_t point : index.Neighbours(&target, 0, 9)) {
    found.push_back(index.points().y[point]);
  }
  EXPECT_THAT(found, testing::ElementsAre(31, 9, 32, 8, 33, 7, 20, 31, 9));
}

TEST(PointIndex, ManyValuesAtOneInputGiveAFairSample) {
  PointIndex index({}, {1});
  const double x = 3;
  const int64_t channel = 0;
  for (int i = 0; i < 2000; ++i) {
    const double y = i % 4 == 0;
    index.Add(&x, &channel, &y, 1);
  }
  double mean = 0;
  for (const int64_t point : index.Neighbours(&x, 0, 400)) {
    mean += index.points().y[point] / 400;
  }
  EXPECT_NEAR(mean, 0.25, 0.06);
}

TEST(Scaled, ALatentModelsSpikeKeepsItsProbability) {
  const std::string base = "[np.lnp] { head { [np.bernoulli_gamma] {} } }";
  const Task task = RandomBatch({}, {0}, 1);
  const auto at_zero = [&](const std::string& scale) {
    return MakeModel("[np.scaled] { channel { scale: " + scale + " } base { " +
                     base + " } }")
        ->Predict(task.context, task.targets.inputs)
        ->LogDensity(task.targets.y.mul(0))
        .item<double>();
  };
  EXPECT_DOUBLE_EQ(at_zero("10"), at_zero("1"));
}

TEST(Scaled, ADensityGainsTheJacobianAndASpikeDoesNot) {
  const std::string base = "[np.trivial] { head { [np.bernoulli_gamma] {} } }";
  const auto plain = MakeModel(base);
  const auto scaled =
      MakeModel("[np.scaled] { channel { scale: 10 } base { " + base + " } }");
  const Task task = RandomBatch({}, {0}, 2);
  const auto before = plain->Predict(task.context, task.targets.inputs);
  const auto after = scaled->Predict(task.context, task.targets.inputs);
  const at::Tensor y = at::tensor({0.0, 0.5}, at::kDouble).view({1, 2});
  EXPECT_NEAR(
      after->LogDensity(y.mul(10)).sub(before->LogDensity(y)).item<double>(),
      -std::log(10), 1e-12);
  EXPECT_THAT(ToVector(after->MarginalLogDensity(y.mul(10)).sub(
                  before->MarginalLogDensity(y))),
              testing::ElementsAre(0, testing::DoubleEq(-std::log(10))));
  EXPECT_LT(Discrepancy(after->Variance(), before->Variance().mul(100)), 1e-12);
  EXPECT_LT(Discrepancy(after->Quantile(0.9), before->Quantile(0.9).mul(10)),
            1e-12);
}

// However sure the network is, a step's probability stays below one.
TEST(StepFloor, NoHeadEarnsASpikeOnAStep) {
  constexpr double kStep = 0.02;
  const Inputs target = RandomBatch({}, {0}, 1).targets.inputs;
  const at::Tensor y = at::full({1, 1}, 0.5, at::kDouble);
  for (const auto& [text, numbers] :
       std::vector<std::pair<std::string, std::vector<float>>>{
           {"[np.diagonal] {}", {0.5, -30}},
           {"[np.gaussian_mixture] { components: 1 }", {0, 0.5, -30}},
           {"[np.low_rank] { rank: 1 waves: 0 }", {0.5, -30, 0}},
           {"[np.kvv] { embedding: 1 }", {0.5, -30, 0, 0}},
           {"[np.spikes_beta] {}", {-30, -30, 0, 1e6, 1e6}}}) {
    const auto head = HeadRegistry::Create(
        Parse<HeadConfig>(text), {.steps = {kStep}, .random = Random(0)});
    const auto prediction =
        (*head)->Predict(at::tensor(numbers).view({1, 1, -1}), target);
    EXPECT_NEAR(prediction->Variance().sqrt().item<double>(), kStep / 2, 1e-5)
        << text;
    EXPECT_NEAR(prediction->LogDensity(y).exp().item<double>() * kStep, 0.798,
                0.002)
        << text;
  }
  const auto gamma =
      HeadRegistry::Create(Parse<HeadConfig>("[np.bernoulli_gamma] {}"),
                           {.steps = {1}, .random = Random(0)});
  EXPECT_NEAR(
      (*gamma)
          ->Predict(at::tensor({30.F, 500.F, -30.F}).view({1, 1, 3}), target)
          ->Variance()
          .item<double>(),
      0.25, 1e-5);
}

}  // namespace
}  // namespace np
