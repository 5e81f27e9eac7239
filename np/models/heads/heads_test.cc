// Each head against numerical integration of its own density.

#include <ATen/ops/cat.h>
#include <ATen/ops/linspace.h>
#include <ATen/ops/meshgrid.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/tensor.h>
#include <c10/core/GradMode.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include "np/core/head.h"
#include "np/core/random_tensor.h"
#include "np/testing/fixtures.h"

namespace np {
namespace {

using testing::HasSubstr;

struct Case {
  std::string head;
  // The density lies between these, if they differ.
  double lower = -INFINITY;
  double upper = INFINITY;
  std::vector<double> spikes;
};

void PrintTo(const Case& value, std::ostream* out) { *out << value.head; }

// Nodes that crowd towards finite ends, and their weights. Spikes come first.
std::pair<at::Tensor, at::Tensor> Quadrature(const Case& of, int count) {
  const double reach = std::isfinite(of.lower) ? 30 : 14;
  const at::Tensor t = at::linspace(-reach, reach, count, at::kDouble);
  at::Tensor nodes = t;
  at::Tensor slopes = t.mul(0).add(1);
  if (std::isfinite(of.upper)) {
    nodes = t.sigmoid().mul(of.upper - of.lower).add(of.lower);
    slopes = t.sigmoid().mul(t.neg().sigmoid()).mul(of.upper - of.lower);
  } else if (std::isfinite(of.lower)) {
    slopes = t.exp();
    nodes = slopes.add(of.lower);
  }
  const at::Tensor spikes = at::tensor(of.spikes, at::kDouble);
  return {at::cat({spikes, nodes}),
          at::cat({spikes.mul(0).add(1), slopes.mul(2 * reach / (count - 1))})};
}

std::unique_ptr<Distribution> RandomPrediction(const std::string& text,
                                               int64_t targets, int seed) {
  const auto head =
      HeadRegistry::Create(Parse<HeadConfig>(text), {.random = Random(seed)})
          .value();
  return head->Predict(Normals(MakeStreams(1, seed), targets * head->width())
                           .view({1, targets, -1})
                           .mul(0.6)
                           .add(0.3)
                           .to(at::kFloat),
                       RandomBatch({}, {0}, targets, seed).targets.inputs);
}

class HeadTest : public testing::TestWithParam<Case> {
  c10::NoGradGuard no_gradients_;
};

INSTANTIATE_TEST_SUITE_P(
    All, HeadTest,
    testing::Values(
        Case{"[np.diagonal] {}"}, Case{"[np.low_rank] { rank: 1 waves: 1 }"},
        Case{"[np.kvv] { embedding: 2 }"}, Case{"[np.gaussian_mixture] {}"},
        Case{"[np.bernoulli] {}", 0, 0, {0, 1}},
        Case{"[np.bernoulli_gamma] {}", 0, INFINITY, {0}},
        Case{"[np.spikes_beta] {}", 0, 1, {0, 1}},
        Case{"[np.transformed] { lower: 2 }", 2},
        Case{"[np.transformed] { head { [np.gaussian_mixture] {} } }", 0},
        Case{"[np.transformed] { lower: -1 upper: 3 "
             "head { [np.kvv] { embedding: 2 } } }",
             -1, 3}));

TEST_P(HeadTest, MarginalsAreThoseOfItsDensity) {
  const auto [nodes, weights] = Quadrature(GetParam(), 20'001);
  for (int seed = 0; seed < 4; ++seed) {
    const auto prediction = RandomPrediction(GetParam().head, 1, seed);
    const at::Tensor log_density =
        prediction->LogDensity(nodes.view({1, -1, 1}))[0];
    const at::Tensor mass = log_density.exp().mul(weights);
    const auto expect = [&](const at::Tensor& f) {
      return mass.mul(f).sum().item<double>();
    };
    EXPECT_NEAR(mass.sum().item<double>(), 1, 1e-4);
    const double mean = prediction->Mean().item<double>();
    EXPECT_NEAR(expect(nodes), mean, 1e-4);
    EXPECT_NEAR(expect(nodes.sub(mean).square()) /
                    prediction->Variance().item<double>(),
                1, 1e-4);
    EXPECT_NEAR(prediction->MarginalLogDensity(nodes[10'100].view({1, 1}))
                    .item<double>(),
                log_density[10'100].item<double>(), 1e-6);
    for (const double probability : {0.025, 0.3, 0.5, 0.7, 0.975}) {
      const at::Tensor quantile = prediction->Quantile(probability);
      const double up_to = expect(nodes.le(quantile[0]));
      EXPECT_LT(expect(nodes.lt(quantile[0])), probability + 2e-3);
      EXPECT_GT(up_to, probability - 2e-3);
      EXPECT_NEAR(prediction->Cdf(quantile).item<double>(), up_to, 2e-3);
    }
  }
}

TEST_P(HeadTest, TwoTargetsIntegrateToOneAndAreSampledFromTheirDensity) {
  constexpr int kSamples = 10'000;
  const auto [nodes, weights] = Quadrature(GetParam(), 600);
  const auto prediction = RandomPrediction(GetParam().head, 2, 7);
  const at::Tensor grid =
      at::stack(at::meshgrid({nodes, nodes}, "ij"), 2).view({-1, 2});
  const at::Tensor mass =
      prediction->LogDensity(grid.unsqueeze(0))[0].exp().mul(
          weights.outer(weights).flatten());
  EXPECT_NEAR(mass.sum().item<double>(), 1, 1e-3);
  const at::Tensor samples = prediction->Sample(MakeStreams(kSamples))[0];
  // The corners lie halfway between nodes, where the sums are exact.
  const at::Tensor edges =
      nodes.slice(0, 270, 330, 6).lerp(nodes.slice(0, 271, 331, 6), 0.5);
  for (const at::Tensor& corner :
       at::stack(at::meshgrid({edges, edges}, "ij"), 2)
           .view({-1, 2})
           .unbind()) {
    EXPECT_NEAR(samples.le(corner).all(1).sum().item<double>() / kSamples,
                mass.mul(grid.le(corner).all(1)).sum().item<double>(),
                2 / std::sqrt(kSamples));
  }
}

TEST(Heads, NameAValueOutsideTheirSupport) {
  for (const char* text : {"[np.bernoulli] {}", "[np.bernoulli_gamma] {}",
                           "[np.spikes_beta] {}", "[np.transformed] {}"}) {
    EXPECT_THAT(
        [&] {
          RandomPrediction(text, 2, 0)
              ->LogDensity(at::tensor({1.0, -0.25}).unsqueeze(0));
        },
        testing::ThrowsMessage<c10::Error>(HasSubstr("the value -0.25, but")));
  }
}

TEST(Heads, OnlyThoseOnTheRealLineGoUnderAnArDnpOrATransform) {
  for (const char* text :
       {"[np.ar_dnp] { base { [np.conv_cnp] { head { [np.bernoulli] {} } } } }",
        "[np.conv_cnp] { head { [np.transformed] { head { [np.bernoulli] {} } "
        "} } }"}) {
    EXPECT_THAT(ModelRegistry::Create(Parse<ModelConfig>(text), {}, Random(0))
                    .status()
                    .message(),
                HasSubstr("the whole real line"));
  }
}

}  // namespace
}  // namespace np
