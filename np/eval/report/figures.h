// What the report plots, and what it says about each plot.

#ifndef NP_EVAL_REPORT_FIGURES_H_
#define NP_EVAL_REPORT_FIGURES_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "np/eval/report/plot.h"
#include "np/eval/report/results.h"

namespace np {

// Okabe and Ito's palette, which colour-blind readers can tell apart.
inline constexpr uint32_t kBlue = 0x0072B2, kVermilion = 0xD55E00,
                          kGreen = 0x009E73, kPurple = 0xCC79A7,
                          kOrange = 0xE69F00, kSky = 0x56B4E9,
                          kBlack = 0x000000;

struct Panel {
  std::string title;
  Plot plot;
};

struct LegendEntry {
  std::string label;
  Style style;
};

// Panels that share a legend. All text is plain, not HTML.
struct Figure {
  std::string title;
  std::vector<LegendEntry> legend;
  std::vector<Panel> panels;
  std::string caption;
};

// A style for each of many curves.
Style ResultStyle(size_t index);

// Each result's score against the context size, as figure 4.1.1 of the thesis.
Figure ScoreFigure(const std::vector<Result>& results);

}  // namespace np

#endif  // NP_EVAL_REPORT_FIGURES_H_
