#ifndef NP_EVAL_SCORE_H_
#define NP_EVAL_SCORE_H_

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "np/core/deployment.h"
#include "np/core/model.h"
#include "np/eval/report/results.h"
#include "np/eval/test_set.h"

namespace np {

// Predicts each of the tasks [first, end) once. Names the first that the model
// refuses, which does not depend on its weights.
absl::Status TryTasks(std::string_view name, const Model& model,
                      const TestSet& test_set, size_t first, size_t end);

// Scores every task, and shows its progress under `name`. A score that is not
// finite is an error.
absl::StatusOr<std::vector<TaskScore>> Score(std::string_view name,
                                             const Model& model,
                                             const Deployment& deployment,
                                             const TestSet& test_set);

// Draws one chain on the first task whose context is nearest to two points, as
// the thesis does, and one for a context of the median size. The data has one
// input and one output.
std::vector<ChainPicture> DrawChains(std::string_view name,
                                     const Denoiser& denoiser,
                                     const TestSet& test_set);

}  // namespace np

#endif  // NP_EVAL_SCORE_H_
