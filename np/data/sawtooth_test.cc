#include <gtest/gtest.h>

#include <cmath>

#include "np/core/data_set.h"
#include "np/data/sawtooth.pb.h"

namespace np {
namespace {

// Each wave is recovered from its own points, and must explain all of them.
TEST(Sawtooth, DrawsOneWaveForEachTaskWithTheThesisDistribution) {
  DataConfig config;
  config.MutableExtension(sawtooth);
  const auto data = DataRegistry::Create(config).value();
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

}  // namespace
}  // namespace np
