#ifndef NP_FIT_BUDGET_H_
#define NP_FIT_BUDGET_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "np/eval/pipeline.h"
#include "np/eval/test_set.h"

namespace np {

// How long a model takes on this machine.
struct Pace {
  // Tries a copy of the entry's model, on a few steps and tasks.
  static absl::StatusOr<Pace> Measure(const Pipeline::Entry& entry,
                                      const TestSet& validation,
                                      const TestSet& test);

  // The steps that fit into `time`, with their validations. They are rounded
  // coarsely, so that most runs on one machine choose the same.
  int64_t Steps(const Training& training, absl::Duration time) const;

  absl::Duration step;
  absl::Duration validation;
  // Of both sets of tasks, after training.
  absl::Duration scoring;
};

}  // namespace np

#endif  // NP_FIT_BUDGET_H_
