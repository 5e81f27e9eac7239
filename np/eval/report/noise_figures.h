// The figures of models with levels of noise.

#ifndef NP_EVAL_REPORT_NOISE_FIGURES_H_
#define NP_EVAL_REPORT_NOISE_FIGURES_H_

#include <vector>

#include "np/eval/report/figures.h"
#include "np/eval/report/results.h"

namespace np {

// Signal and noise in each level, as figure 3.2.1 of the thesis.
Figure NoiseFigure(const std::vector<NoiseCurve>& curves);

// A task with its noisy levels, as figures 3.2.2 to 3.2.4 of the thesis.
Figure TaskFigure(const TaskPicture& task);

// One panel for each layer of a chain, as figure 4.1.2 of the thesis.
Figure ChainFigure(const ChainPicture& chain);

}  // namespace np

#endif  // NP_EVAL_REPORT_NOISE_FIGURES_H_
