#ifndef NP_EVAL_REPORT_SWEEP_FIGURES_H_
#define NP_EVAL_REPORT_SWEEP_FIGURES_H_

#include <vector>

#include "np/eval/report/figures.h"
#include "np/eval/report/results.h"

namespace np {

// For each sweep over a number: scores, passes and seconds against it.
std::vector<Figure> SweepFigures(const std::vector<Result>& results);

}  // namespace np

#endif  // NP_EVAL_REPORT_SWEEP_FIGURES_H_
