#ifndef NP_FIT_PREDICT_H_
#define NP_FIT_PREDICT_H_

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "np/fit/fitted_model.h"
#include "np/fit/query.h"

namespace np {

// Of samples, and of suggested sensors.
inline constexpr int kMaxCount = 10'000;

// What to find for each target.
struct Request {
  // Such as "mean", "q025" and "sample_1".
  std::vector<std::string> Names() const;

  // The mean and the deviation.
  bool moments = true;
  bool quantiles = true;
  int64_t samples = 0;
  bool likelihood = true;
  uint64_t seed = 0;
  // A text proto such as "[np.direct] {}". If empty, the model's default.
  std::string deployment;
};

struct Predictions {
  // [the request's names, the query's rows, outputs]
  at::Tensor values;
  // If the targets have true values: their joint log-density, for each.
  std::optional<double> log_likelihood;
};

// Only what comes from samples, and the likelihood, depend on the seed and on a
// task's other targets. Nothing depends on the other tasks.
absl::StatusOr<Predictions> Predict(const FittedModel& fitted,
                                    const Query& query, const Request& request);

// OUT_NAME, for each output in turn.
std::vector<Column> AsColumns(const FittedModel& fitted, const Request& request,
                              const Predictions& predictions);

}  // namespace np

#endif  // NP_FIT_PREDICT_H_
