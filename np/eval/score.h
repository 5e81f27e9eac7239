#ifndef NP_EVAL_SCORE_H_
#define NP_EVAL_SCORE_H_

#include <span>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "np/core/model.h"
#include "np/eval/report/results.h"
#include "np/eval/study.h"
#include "np/eval/test_set.h"

namespace np {

// The longest start of `tasks` that makes a batch. It is never empty.
std::span<const TaskData> NextBatch(std::span<const TaskData> tasks);

// Predicts each of the tasks [first, end) once. Names the first that the model
// refuses, which does not depend on its weights.
absl::Status TryTasks(std::string_view name, const Model& model,
                      const TestSet& test_set, size_t first, size_t end);

struct Measurement {
  // For each seed in turn, each task's joint log-density.
  std::vector<double> joints;
  // Over all seeds.
  double seconds = 0;
  double passes = 0;
};

// Scores every task under each of the row's models, and shows its progress. A
// score that is not finite is an error.
absl::StatusOr<Measurement> Measure(const Study::Row& row,
                                    const TestSet& test_set);

Result ResultOf(const Study::Row& row, const TestSet& test_set,
                const Measurement& measurement);

// Both at once.
absl::StatusOr<Result> Score(const Study::Row& row, const TestSet& test_set);

}  // namespace np

#endif  // NP_EVAL_SCORE_H_
