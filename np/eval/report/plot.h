// Draws lines, points and bands as SVG.

#ifndef NP_EVAL_REPORT_PLOT_H_
#define NP_EVAL_REPORT_PLOT_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "np/eval/report/results.h"

namespace np {

enum class Line : uint8_t { kNone, kSolid, kDashed };
enum class Marker : uint8_t { kNone, kCircle, kDiamond, kTriangle };

struct Style {
  // As 0xRRGGBB.
  uint32_t color = 0;
  Line line = Line::kNone;
  Marker marker = Marker::kNone;
  // In points, on a plot 480 wide.
  double line_width = 1.5;
  double marker_radius = 2.2;
};

struct Series {
  Curve curve;
  Style style;
};

struct Band {
  std::vector<double> x, lower, upper;
  uint32_t color = 0;
};

struct Axis {
  // Widens the axis to show `values`.
  void Include(const std::vector<double>& values);

  // A literal, never users' text: plplot reads commands in labels and crashes
  // on long ones. Titles and legends are left to the page for that reason.
  const char* label = "";
  bool whole_numbers = false;
  // Empty while min > max.
  double min = 1;
  double max = 0;
  // For positive values, and for series alone.
  bool logarithmic = false;
};

struct Plot {
  // Adds on top of what is there, and widens the axes to fit.
  void Add(Series added);

  Axis x, y;
  // Lies under the series.
  Band band;
  std::vector<Series> series;
};

// An <svg> element to put in an HTML page. Values that are not finite leave
// gaps.
absl::StatusOr<std::string> DrawSvg(const Plot& plot);

}  // namespace np

#endif  // NP_EVAL_REPORT_PLOT_H_
