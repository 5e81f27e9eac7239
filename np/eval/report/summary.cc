#include "np/eval/report/summary.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "np/eval/report/results.h"

namespace np {
namespace {

double Mean(const std::vector<double>& values) {
  return std::ranges::fold_left(values, 0.0, std::plus()) /
         static_cast<double>(values.size());
}

double StandardError(const std::vector<double>& values) {
  const double mean = Mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  const auto count = static_cast<double>(values.size());
  return std::sqrt(squares / (count - 1) / count);
}

std::optional<Summary> Paired(const Result& result, const Result& other) {
  if (result.task_set != other.task_set ||
      result.scores.size() != other.scores.size()) {
    return std::nullopt;
  }
  Result difference = {.scores = result.scores};
  for (size_t i = 0; i < other.scores.size(); ++i) {
    difference.scores[i].log_likelihood -= other.scores[i].log_likelihood;
  }
  return Summarize(difference);
}

}  // namespace

Summary Summarize(const Result& result) {
  std::vector<double> scores;
  std::map<int64_t, std::vector<double>> scores_by_size;
  for (const TaskScore& task : result.scores) {
    scores.push_back(task.log_likelihood);
    scores_by_size[task.context_size].push_back(task.log_likelihood);
  }
  Summary summary;
  summary.tasks = std::ssize(scores);
  summary.log_likelihood = Mean(scores);
  if (summary.tasks > 1) summary.ci95 = kErrorsInCi95 * StandardError(scores);
  for (auto& [size, values] : scores_by_size) {
    summary.log_likelihood_by_context_size[size] = Mean(values);
    for (double& value : values) value = std::exp(value);
    summary.likelihood_by_context_size[size] = Mean(values);
  }
  return summary;
}

std::optional<Summary> SummarizeDifference(const Result& result,
                                           const Result& other) {
  if (&result == &other) return std::nullopt;
  return Paired(result, other);
}

std::optional<Summary> SummarizeKl(const Result& result,
                                   const std::vector<Result>& all) {
  for (const Result& other : all) {
    if (other.truth && other.task_set == result.task_set) {
      return Paired(other, result);
    }
  }
  return std::nullopt;
}

}  // namespace np
