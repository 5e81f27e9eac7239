#include "np/eval/report/plot.h"

#include <cmath>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "np/eval/report/results.h"

namespace np {
namespace {

using ::testing::EndsWith;
using ::testing::StartsWith;

// Counts the shapes that have `attribute` in the drawing of a red curve.
int CountShapes(const Curve& curve, Style style, const std::string& attribute) {
  style.color = 0xFF0000;
  Plot plot;
  plot.Add({curve, style});
  // plplot reports trouble only by printing.
  testing::internal::CaptureStderr();
  const std::string svg = DrawSvg(plot).value();
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_THAT(svg, StartsWith("<svg"));
  EXPECT_THAT(svg, EndsWith("</svg>\n"));
  const std::vector<std::string> parts =
      absl::StrSplit(svg, attribute + "=\"#FF0000\"");
  return static_cast<int>(parts.size()) - 1;
}

int CountMarkers(const Curve& curve) {
  return CountShapes(curve, {.marker = Marker::kCircle}, "fill");
}

TEST(PlotTest, DrawsEveryPointWhateverTheRange) {
  EXPECT_EQ(CountMarkers({}), 0);
  EXPECT_EQ(CountMarkers({{0}, {0}}), 1);
  EXPECT_EQ(CountMarkers({{0, 1, 2}, {3, 3, 3}}), 3);
  EXPECT_EQ(CountMarkers({{0, 1}, {1, 1 + 1e-15}}), 2);
  EXPECT_EQ(CountMarkers({{0, 1}, {0, 1e-320}}), 2);
  EXPECT_EQ(CountMarkers({{1.7e9, 1.7e9 + 60}, {-1e90, 1e90}}), 2);
}

TEST(PlotTest, LeavesGapsAtValuesThatAreNotFinite) {
  const Curve curve = {{0, 1, 2, 3, 4, 5, 6},
                       {1, 2, NAN, -INFINITY, 1e308, 2, 1}};
  EXPECT_EQ(CountMarkers(curve), 4);
  EXPECT_EQ(CountShapes(curve, {.line = Line::kSolid}, "stroke"), 2);
}

}  // namespace
}  // namespace np
