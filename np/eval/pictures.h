// Examples for the report, on data with one input and one output.

#ifndef NP_EVAL_PICTURES_H_
#define NP_EVAL_PICTURES_H_

#include <string_view>
#include <vector>

#include "np/core/data_set.h"
#include "np/core/model.h"
#include "np/eval/report/results.h"
#include "np/eval/test_set.h"

namespace np {

// Draws one chain of a Denoiser on the first task whose context is nearest to
// two points, as the thesis does, and one for a context of the median size.
std::vector<ChainPicture> DrawChains(std::string_view name, const Model& model,
                                     const TestSet& test_set);

// A task as training sees it, with its noisy levels.
TaskPicture DrawNoisedTask(std::string_view name, const Denoiser& denoiser,
                           const DataSet& data, const Random& random);

}  // namespace np

#endif  // NP_EVAL_PICTURES_H_
