#include <ATen/ops/tensor.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <memory>
#include <vector>

#include "absl/strings/str_cat.h"
#include "np/core/covariance.h"
#include "np/core/data_set.h"
#include "np/data/supplied.h"
#include "np/testing/fixtures.h"

namespace np {
namespace {

std::unique_ptr<DataSet> MakeData(std::string_view text) {
  return DataRegistry::Create(Parse<DataConfig>(text)).value();
}

// Each wave is recovered from its own points, and must explain all of them.
TEST(Sawtooth, DrawsOneWaveForEachTaskWithTheThesisDistribution) {
  const auto data = MakeData("[np.sawtooth] {}");
  constexpr int kTasks = 2'000;
  double frequencies = 0;
  double directions = 0;
  double offsets = 0;
  for (int seed = 0; seed < kTasks; ++seed) {
    const auto [context, targets] = data->Draw(5, 200, Random(seed));
    size_t near = 1;
    while (std::abs(targets.x.at(near) - targets.x[0]) > 0.12) ++near;
    const double slope = std::remainder(targets.y[near] - targets.y[0], 1) /
                         (targets.x[near] - targets.x[0]);
    const double offset = targets.y[0] - slope * targets.x[0];
    ASSERT_NEAR(std::abs(slope), 3, 1);
    for (const PointList& points : {context, targets}) {
      for (int64_t n = 0; n < points.size(); ++n) {
        ASSERT_NEAR(points.x[n], 0, 2);
        ASSERT_NEAR(points.y[n], 0.5, 0.5);
        ASSERT_NEAR(
            std::remainder(slope * points.x[n] + offset - points.y[n], 1), 0,
            1e-6);
      }
    }
    frequencies += std::abs(slope);
    directions += slope / std::abs(slope);
    offsets += offset - std::floor(offset);
  }
  EXPECT_NEAR(frequencies / kTasks, 3, 0.05);
  EXPECT_NEAR(directions / kTasks, 0, 0.09);
  EXPECT_NEAR(offsets / kTasks, 0.5, 0.025);
}

// The jumps of floor(w x - p) lie at (k + p) / w, and it is 0 just after p / w.
TEST(SquareWave, JumpsEvenlyWithTheThesisDistribution) {
  const auto data = MakeData("[np.square_wave] {}");
  constexpr int kTasks = 500;
  double frequencies = 0;
  double phases = 0;
  for (int seed = 0; seed < kTasks; ++seed) {
    const PointList points = data->Draw(0, 8'000, Random(seed)).targets;
    std::vector<std::pair<double, double>> sorted;
    sorted.reserve(points.size());
    for (int64_t n = 0; n < points.size(); ++n) {
      sorted.emplace_back(points.x[n], points.y[n]);
    }
    std::ranges::sort(sorted);
    std::vector<double> jumps;
    double first_rise = 9;
    for (size_t n = 1; n < sorted.size(); ++n) {
      const auto [x, y] = sorted[n];
      ASSERT_TRUE(y == 0 || y == 1);
      if (y == sorted[n - 1].second) continue;
      jumps.push_back(x);
      if (y == 1 && x > 0) first_rise = std::min(first_rise, x);
    }
    const double width = (jumps.back() - jumps.front()) / (jumps.size() - 1);
    for (size_t k = 1; k < jumps.size(); ++k) {
      ASSERT_NEAR(jumps[k] - jumps[k - 1], width, 0.01);
    }
    ASSERT_NEAR(1 / width, 2, 1.01);
    ASSERT_LT(first_rise, width * width + 0.01);
    frequencies += 1 / width;
    phases += first_rise / (width * width);
  }
  EXPECT_NEAR(frequencies / kTasks, 2, 0.1);
  EXPECT_NEAR(phases / kTasks, 0.5, 0.05);
}

TEST(Gp, HasTheEqCovarianceBetweenContextAndTargets) {
  const auto data = MakeData(
      "[np.gp] { layout { min_input: 0 max_input: 0.6 } noise_variance: 0.5 }");
  constexpr int kTasks = 40'000;
  double squares = 0;
  // Of the products' differences from the kernel, at near and at far inputs.
  std::array<double, 2> errors = {};
  for (int seed = 0; seed < kTasks; ++seed) {
    const auto [context, targets] = data->Draw(1, 1, Random(seed));
    const double r = std::abs(context.x[0] - targets.x[0]);
    squares += targets.y[0] * targets.y[0];
    errors[r > 0.175] += context.y[0] * targets.y[0] - std::exp(-8 * r * r);
  }
  EXPECT_NEAR(squares / kTasks, 1.5, 0.04);
  for (const double error : errors) EXPECT_NEAR(error / kTasks, 0, 0.02);
}

TEST(Kernels, HaveTheirClosedForms) {
  const at::Tensor x =
      at::tensor({0.0, 0.0, 0.3, 0.4}, at::kDouble).view({2, 2});
  const auto value = [&](const char* text) {
    return Covariance(Parse<Kernel>(text), x, x)[0][1].item<double>();
  };
  EXPECT_NEAR(value("length_scale: 0.5"), std::exp(-0.5), 1e-12);
  EXPECT_NEAR(value("family: MATERN length_scale: 0.5"),
              (1 + std::sqrt(5) + 5.0 / 3) * std::exp(-std::sqrt(5)), 1e-12);
  double chords = 0;
  for (const double turns : {0.3 / 0.7, 0.4 / 0.7}) {
    chords += std::norm(std::polar(1.0, 2 * M_PI * turns) - 1.0);
  }
  EXPECT_NEAR(value("family: WEAKLY_PERIODIC length_scale: 0.5 period: 0.7 "
                    "periodic_length_scale: 2"),
              std::exp(-0.5 - chords / 8), 1e-12);
}

// At one input the outputs have the covariance H H' times the function's
// variance, which is 1 / 12 for a sawtooth.
TEST(Layout, MixesIndependentDraws) {
  for (const auto& [plugin, variance] :
       {std::pair{"gp", 1.0}, {"sawtooth", 1.0 / 12}}) {
    const auto data = MakeData(
        absl::StrCat("[np.", plugin,
                     "] { layout { input_dims: 2 min_input: 1 max_input: 1 "
                     "mixing: [1, 0, -0.6, 0.5] } }"));
    std::vector<TaskData> tasks;
    tasks.reserve(20'000);
    for (int seed = 0; seed < 20'000; ++seed) {
      tasks.push_back(data->Draw(0, 1, Random(seed)));
    }
    EXPECT_LT(Discrepancy(Batch(tasks, 2).targets.y.t().cov().div(variance),
                          at::tensor({1.0, -0.6, -0.6, 0.61}).view({2, 2})),
              0.04)
        << plugin;
  }
}

// Three close points give the wave's gradient, w d.
TEST(Sawtooth, TakesAnyDirectionInAPlane) {
  const auto data = MakeData(
      "[np.sawtooth] { layout { input_dims: 2 min_input: 0 max_input: 0.05 } "
      "}");
  constexpr int kTasks = 4'000;
  std::array<std::complex<double>, 4> harmonics = {};
  for (int seed = 0; seed < kTasks; ++seed) {
    const PointList points = data->Draw(0, 3, Random(seed)).targets;
    const auto step = [&](int n) {
      return std::complex(points.x[2 * n] - points.x[0],
                          points.x[2 * n + 1] - points.x[1]);
    };
    const auto rise = [&](int n) {
      return std::remainder(points.y[n] - points.y[0], 1);
    };
    const std::complex<double> gradient =
        std::complex(0.0, 1.0) * (rise(2) * step(1) - rise(1) * step(2)) /
        (std::conj(step(1)) * step(2)).imag();
    ASSERT_NEAR(std::abs(gradient), 3, 1);
    for (int k = 0; k < 4; ++k) {
      harmonics[k] += std::polar(1.0 / kTasks, (k + 1) * std::arg(gradient));
    }
  }
  for (const auto harmonic : harmonics) EXPECT_LT(std::abs(harmonic), 0.05);
}

TEST(Mixture, DrawsItsPartsEquallyAndChangesTheirLayouts) {
  const auto data = MakeData(R"([np.mixture] {
    part { [np.square_wave] { layout { min_input: 1 } } }
    part { [np.gp] { layout { min_input: 1 } } }
    layout { target_shift: 4 } })");
  int waves = 0;
  for (int seed = 0; seed < 2'000; ++seed) {
    const auto [context, targets] = data->Draw(1, 1, Random(seed));
    ASSERT_NEAR(context.x[0], 1.5, 0.5);
    ASSERT_NEAR(targets.x[0], 5.5, 0.5);
    waves += targets.y[0] == 0 || targets.y[0] == 1;
  }
  EXPECT_NEAR(waves, 1'000, 90);
}

TEST(Layout, RefusesWhatHasNoOneShape) {
  const auto fault = [](const char* text) {
    return std::string(
        DataRegistry::Create(Parse<DataConfig>(text)).status().message());
  };
  EXPECT_TRUE(fault("[np.gp] { layout { mixing: [1, 2] } }")
                  .starts_with("mixing has 2 entries"));
  EXPECT_TRUE(fault("[np.mixture] { part { [np.gp] {} } "
                    "part { [np.gp] { layout { input_dims: 2 } } } }")
                  .starts_with("part 2 has other numbers"));
}

TEST(Supplied, CutsTasksAndKeepsThoseThatValidateApart) {
  // A value names its task, and an input its point.
  double tasks = 0;
  const Lent<TaskSource> source(kSuppliedTasks, [&tasks] {
    return TaskData{{{0, 1, 2, 3}, {0, 0, 0, 0}, std::vector(4, ++tasks)}};
  });
  const auto data = MakeData("[np.supplied] {}");
  const double kept = tasks;
  for (int seed = 0; seed < 20; ++seed) {
    const auto [context, targets] = data->Draw(10, 30, Random(seed));
    ASSERT_EQ(context.size(), 1);
    ASSERT_EQ(targets.y, std::vector(3, kept + seed + 1));
    EXPECT_EQ(std::ranges::count(targets.x, context.x[0]), 0);
    const auto validate = [&] {
      return data->validation().Draw(1, 1, Random(seed)).targets.y;
    };
    EXPECT_LE(validate()[0], kept);
    EXPECT_EQ(validate(), validate());
  }
}

}  // namespace
}  // namespace np
