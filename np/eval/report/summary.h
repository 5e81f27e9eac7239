// The statistics of one result, shared by every form of the report.

#ifndef NP_EVAL_REPORT_SUMMARY_H_
#define NP_EVAL_REPORT_SUMMARY_H_

#include <cstdint>
#include <map>
#include <optional>

#include "np/eval/report/results.h"

namespace np {

// Standard errors.
inline constexpr double kErrorsInCi95 = 1.96;

// Means over tasks. A task whose score is not finite is never left out, since
// that would flatter the model: it makes its means not finite too.
struct Summary {
  int64_t tasks = 0;
  double log_likelihood = 0;
  // Half the width of the 95% interval of that mean. It takes two tasks.
  std::optional<double> ci95;
  std::map<int64_t, double> log_likelihood_by_context_size;
  // The mean of exp(score), which the thesis plots.
  std::map<int64_t, double> likelihood_by_context_size;
};

Summary Summarize(const Result& result);

// Of one result's scores less another's, task by task, which gives a paired
// interval. Nothing, unless they are two results on the same tasks.
std::optional<Summary> SummarizeDifference(const Result& result,
                                           const Result& other);

// The KL from the true posterior to a result for each target, if that is among
// the results on the same tasks.
std::optional<Summary> SummarizeKl(const Result& result,
                                   const std::vector<Result>& all);

}  // namespace np

#endif  // NP_EVAL_REPORT_SUMMARY_H_
