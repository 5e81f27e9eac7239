#include "np/core/gaussian.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/full.h>
#include <ATen/ops/ones.h>
#include <gtest/gtest.h>

#include <cmath>

#include "np/core/random_tensor.h"
#include "np/testing/fixtures.h"

namespace np {
namespace {

at::Tensor Draw(at::IntArrayRef sizes, uint64_t seed) {
  return Normals(MakeStreams(1, seed), c10::multiply_integers(sizes))
      .view(sizes);
}

at::Tensor All(int64_t targets) { return at::ones({1, targets}, at::kBool); }

// The textbook formula in float64, by LU decomposition.
at::Tensor Textbook(const at::Tensor& residual, const at::Tensor& noise,
                    const at::Tensor& factor) {
  const at::Tensor wide = factor[0].to(at::kDouble);
  const at::Tensor covariance = wide.mm(wide.t()).add(noise[0].diag());
  return residual[0]
      .dot(covariance.inverse().mv(residual[0]))
      .add(covariance.mul(2 * M_PI).logdet())
      .mul(-0.5)
      .view({1});
}

TEST(DiagonalGaussian, MatchesTheClosedForm) {
  const DiagonalGaussian gaussian(at::full({1, 2}, 1.0), at::full({1, 2}, 4.0),
                                  All(2));
  EXPECT_NEAR(gaussian.LogDensity(at::full({1, 2}, 3.0)).item<double>(),
              -1 - std::log(8 * M_PI), 1e-12);
  EXPECT_NEAR(
      gaussian.MarginalLogDensity(at::full({1, 2}, 3.0))[0][1].item<double>(),
      -0.5 - 0.5 * std::log(8 * M_PI), 1e-12);
  EXPECT_NEAR(gaussian.Quantile(0.975)[0][0].item<double>(), 1 + 2 * 1.959964,
              1e-6);
}

// Fewer and more targets than the rank take different routes.
TEST(LowRankGaussian, MatchesTheTextbookWithItsGradientsAndPadding) {
  for (const int64_t n : {1, 5, 6, 20}) {
    const at::Tensor mean = Draw({1, n + 2}, 1).requires_grad_();
    const at::Tensor noise = Draw({1, n + 2}, 2).exp().requires_grad_();
    const at::Tensor factor = Draw({1, n + 2, 7}, 3).requires_grad_();
    const at::Tensor y = Draw({1, 2, n + 2}, 4);
    const at::Tensor mask = at::arange(n + 2).lt(n).unsqueeze(0);
    const at::Tensor actual =
        LowRankGaussian(mean, noise, factor, mask).LogDensity(y)[0];
    for (int s = 0; s < 2; ++s) {
      const at::Tensor expected =
          Textbook(y.select(1, s).sub(mean).slice(1, 0, n),
                   noise.slice(1, 0, n), factor.slice(1, 0, n));
      EXPECT_NEAR(actual[s].item<double>(), expected.item<double>(), 1e-10);
      actual[s].sub(expected).sum().backward({}, /*retain_graph=*/true);
      for (const at::Tensor& input : {mean, noise, factor}) {
        EXPECT_LT(input.grad().abs().max().item<double>(), 1e-9) << n;
      }
    }
  }
}

// The signal's variance is a million times the noise's, and its rank is three.
TEST(LowRankGaussian, StaysRightWhenNearlySingular) {
  for (const int64_t n : {50, 200}) {
    const at::Tensor factor =
        Draw({1, n, 3}, 1).matmul(Draw({3, 64}, 2)).div(14).to(at::kFloat);
    const at::Tensor noise = at::full({1, n}, kVarianceFloor, at::kDouble);
    const at::Tensor mean = Draw({1, n}, 3).to(at::kFloat);
    const LowRankGaussian gaussian(mean, noise, factor, All(n));
    const at::Tensor y = gaussian.Sample(MakeStreams(1)).squeeze(1);
    const double score = gaussian.LogDensity(y).item<double>() / n;
    EXPECT_NEAR(score, Textbook(y.sub(mean), noise, factor).item<double>() / n,
                1e-6);
    EXPECT_GT(score, 4.5);
  }
}

// With a constant factor c and unit noise, det = 1 + n c^2, and a constant
// residual r has the quadratic form n r^2 / det. A dense matrix would be 320
// GB.
TEST(LowRankGaussian, IsLinearInTheTargets) {
  constexpr int64_t kTargets = 200'000;
  const at::Tensor ones = at::ones({1, kTargets}, at::kDouble);
  const LowRankGaussian gaussian(ones, ones, ones.unsqueeze(2).mul(2),
                                 All(kTargets));
  const double det = 1 + 4.0 * kTargets;
  EXPECT_NEAR(gaussian.LogDensity(ones.mul(4)).item<double>(),
              -0.5 * (9 * kTargets / det + std::log(det) +
                      kTargets * std::log(2 * M_PI)),
              1e-6);
}

TEST(Gaussians, SampleTheirOwnMoments) {
  const at::Tensor mean = Draw({1, 3}, 1);
  const at::Tensor noise = Draw({1, 3}, 2).sigmoid();
  const at::Tensor factor = Draw({1, 3, 2}, 3).mul(0.5);
  const at::Tensor covariance = factor.bmm(factor.mT()).add(noise.diag_embed());
  const auto expect = [&](const Gaussian& gaussian,
                          const at::Tensor& expected) {
    const at::Tensor samples = gaussian.Sample(MakeStreams(100'000))[0];
    EXPECT_LT(Discrepancy(samples.mean(0), mean[0]), 0.02);
    EXPECT_LT(Discrepancy(samples.t().cov(), expected[0]), 0.02);
    EXPECT_LT(Discrepancy(gaussian.Variance(), expected.diagonal(0, 1, 2)),
              1e-12);
    EXPECT_LT(Discrepancy(gaussian.Quantile(0.1)[0], samples.quantile(0.1, 0)),
              0.02);
  };
  expect(DiagonalGaussian(mean, noise, All(3)), noise.diag_embed());
  expect(LowRankGaussian(mean, noise, factor, All(3)), covariance);
  expect(DenseGaussian(mean, covariance, All(3)), covariance);
}

}  // namespace
}  // namespace np
