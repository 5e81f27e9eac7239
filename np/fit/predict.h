#ifndef NP_FIT_PREDICT_H_
#define NP_FIT_PREDICT_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "np/fit/fitted_model.h"
#include "np/fit/query.h"

namespace np {

struct Predictions {
  // For each output: its mean, deviation, three quantiles and the samples.
  std::vector<Column> columns;
  // If the targets have true values: their joint log-density, for each.
  std::optional<double> log_likelihood;
};

// Only the samples and the likelihood depend on the seed and on a task's other
// targets. Nothing depends on the other tasks.
absl::StatusOr<Predictions> Predict(const FittedModel& fitted,
                                    const Query& query, int64_t samples,
                                    uint64_t seed);

}  // namespace np

#endif  // NP_FIT_PREDICT_H_
