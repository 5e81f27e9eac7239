#ifndef NP_FIT_ACCURACY_H_
#define NP_FIT_ACCURACY_H_

#include <string>
#include <vector>

#include "np/core/model.h"
#include "np/eval/report/results.h"
#include "np/eval/test_set.h"

namespace np {

// For each of the outputs that has targets.
std::vector<Accuracy> MeasureAccuracy(const Model& model, const TestSet& test,
                                      const std::vector<std::string>& outputs);

}  // namespace np

#endif  // NP_FIT_ACCURACY_H_
