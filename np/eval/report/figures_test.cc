#include "np/eval/report/figures.h"

#include <cmath>
#include <cstdint>
#include <set>
#include <utility>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "np/eval/report/noise_figures.h"
#include "np/eval/report/plot.h"
#include "np/eval/report/results.h"
#include "np/eval/report/sweep_figures.h"

namespace np {
namespace {

using ::testing::Contains;
using ::testing::DoubleEq;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::Not;
using Values = std::vector<double>;

std::vector<Values> SeriesValues(const Panel& panel) {
  std::vector<Values> values;
  values.reserve(panel.plot.series.size());
  for (const Series& series : panel.plot.series) {
    values.push_back(series.curve.y);
  }
  return values;
}

TEST(ScoreFigureTest, TakesTheExponentialBeforeTheMean) {
  const Figure figure =
      ScoreFigure({{.scores = {{5, 0}, {5, std::log(9.0)}, {1, 0}}}});
  EXPECT_THAT(figure.panels[0].plot.series[0].curve.x, ElementsAre(1, 5));
  EXPECT_THAT(SeriesValues(figure.panels[0])[0],
              ElementsAre(0, DoubleEq(std::log(3.0))));
  EXPECT_THAT(SeriesValues(figure.panels[1])[0], ElementsAre(1, DoubleEq(5)));
}

TEST(ScoreFigureTest, ShowsAPoorResultAndNamesADivergedOne) {
  const Figure figure = ScoreFigure({{.name = "good", .scores = {{1, 3}}},
                                     {.name = "poor", .scores = {{1, -6}}},
                                     {.name = "wild", .scores = {{1, -1e9}}}});
  EXPECT_EQ(figure.panels[0].plot.y.min, -6);
  EXPECT_EQ(figure.panels[0].plot.y.max, 3);
  EXPECT_THAT(figure.caption, EndsWith("not drawn for: wild."));
}

TEST(ScoreFigureTest, TellsTwelveResultsApartEvenWithoutLines) {
  std::set<std::pair<uint32_t, Marker>> looks;
  for (const auto& entry : ScoreFigure(std::vector<Result>(12)).legend) {
    looks.emplace(entry.style.color, entry.style.marker);
  }
  EXPECT_EQ(looks.size(), 12);
}

TEST(SweepFiguresTest, DrawsATrackForEachSettingOfTheOtherSweeps) {
  std::vector<Result> results = {{.name = "unswept", .scores = {{0, 0}}}};
  for (const char* variant : {"a", "b"}) {
    for (const double size : {100, 1}) {
      results.push_back({.seconds = 4,
                         .scores = {{0, -size}, {1, -size}},
                         .passes = 3 * size,
                         .series = "dnp",
                         .settings = {{"", "S", size}, {variant}}});
    }
  }
  const std::vector<Figure> figures = SweepFigures(results);
  ASSERT_EQ(figures.size(), 1);
  ASSERT_EQ(figures[0].legend.size(), 2);
  EXPECT_EQ(figures[0].legend[1].label, "dnp/b");
  const std::vector<Panel>& panels = figures[0].panels;
  EXPECT_THAT(panels[0].plot.series[0].curve.x, ElementsAre(1, 100));
  EXPECT_THAT(SeriesValues(panels[0])[1], ElementsAre(-1, -100));
  EXPECT_THAT(SeriesValues(panels[1])[1], ElementsAre(3, 300));
  EXPECT_THAT(SeriesValues(panels[2])[1], ElementsAre(2, 2));
  EXPECT_TRUE(panels[1].plot.x.logarithmic && panels[1].plot.y.logarithmic);
  EXPECT_FALSE(panels[2].plot.y.logarithmic);
}

TEST(NoiseFigureTest, ShowsTheSignalTheDeviationAndTheVariance) {
  const Figure figure = NoiseFigure({{"dnp", {1, 0.8}, {0, 0.25}}});
  EXPECT_THAT(SeriesValues(figure.panels[0]),
              ElementsAre(Values{1, 0.8}, Values{0, 0.5}));
  EXPECT_THAT(SeriesValues(figure.panels[1]), ElementsAre(Values{0, 0.25}));
}

TEST(ChainFigureTest, ShowsEachLayerWithTheSampleItSawOnOneScale) {
  const Values noisy = {7, 8};
  const Values clean = {2, 3};
  const Figure figure =
      ChainFigure({.targets = {{0, 1}, {1, 2}},
                   .grid = {0, 1},
                   .layers = {{1, {0, 0}, {-9, -9}, {9, 9}, {{0, 1}, noisy}},
                              {0, {1, 1}, {0, 0}, {4, 4}, {{0, 1}, clean}}}});
  ASSERT_EQ(figure.panels.size(), 2);
  EXPECT_EQ(figure.panels[0].title, "Level 1 (noisiest)");
  EXPECT_THAT(SeriesValues(figure.panels[0]), Contains(noisy));
  EXPECT_THAT(SeriesValues(figure.panels[0]), Not(Contains(clean)));
  EXPECT_THAT(SeriesValues(figure.panels[1]), Contains(noisy));
  EXPECT_THAT(SeriesValues(figure.panels[1]), Contains(clean));
  EXPECT_THAT(figure.panels[1].plot.band.upper, ElementsAre(4, 4));
  EXPECT_EQ(figure.panels[1].plot.y.min, 0);
  EXPECT_EQ(figure.panels[1].plot.y.max, 8);
}

}  // namespace
}  // namespace np
