// The plots in the report of a fit.

#ifndef NP_FIT_FIGURES_H_
#define NP_FIT_FIGURES_H_

#include <vector>

#include "np/eval/report/figures.h"
#include "np/eval/test_set.h"
#include "np/fit/fitted_model.h"

namespace np {

// Series, or with several inputs, a map.
Figure ExampleFigure(const FittedModel& fitted, const TestSet& test);

Figure CalibrationFigure(const std::vector<Result>& results);

Figure LearningFigure(const std::vector<Result>& results);

}  // namespace np

#endif  // NP_FIT_FIGURES_H_
