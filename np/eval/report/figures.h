// What the report plots, and what it says about each plot.

#ifndef NP_EVAL_REPORT_FIGURES_H_
#define NP_EVAL_REPORT_FIGURES_H_

#include <string>
#include <vector>

#include "np/eval/report/plot.h"
#include "np/eval/report/results.h"

namespace np {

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

// Each result's score against the context size, as figure 4.1.1 of the thesis.
Figure ScoreFigure(const std::vector<Result>& results);

// One panel for each layer of a chain, as figure 4.1.2 of the thesis.
Figure ChainFigure(const ChainPicture& chain);

}  // namespace np

#endif  // NP_EVAL_REPORT_FIGURES_H_
