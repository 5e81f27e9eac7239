#include "np/fit/predict.h"

#include <ATen/ops/cat.h>

#include <cmath>
#include <string>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "np/core/parallel.h"
#include "np/fit/marginals.h"

namespace np {
namespace {

constexpr const char* kSummaries[] = {"mean", "sd", "q025", "q500", "q975"};

std::vector<at::Tensor> Summarize(const Distribution& prediction,
                                  const at::Tensor& /*y*/) {
  return {prediction.Mean(), prediction.Variance().sqrt(),
          prediction.Quantile(0.025), prediction.Quantile(0.5),
          prediction.Quantile(0.975)};
}

std::optional<double> Score(const FittedModel& fitted, const Query& query,
                            Streams streams) {
  std::vector<TaskData> tasks;
  std::vector<Random> own_streams;
  int64_t count = 0;
  for (size_t i = 0; i < query.tasks.size(); ++i) {
    PointList truths;
    for (const int64_t row : query.rows[i]) {
      for (int c = 0; c < fitted.shape().outputs; ++c) {
        query.records.Add(row, c, truths);
      }
    }
    if (truths.size() == 0) continue;
    count += truths.size();
    tasks.push_back({query.tasks[i].context, std::move(truths)});
    own_streams.push_back(streams[i].Fork("score"));
  }
  if (count == 0) return std::nullopt;
  return fitted.LogLikelihood(tasks, own_streams) / count;
}

absl::Status Run(const FittedModel& fitted, const Query& query, int64_t samples,
                 uint64_t seed, Predictions& predictions) {
  const int outputs = fitted.shape().outputs;
  const int64_t summaries = std::ssize(kSummaries);
  ABSL_RETURN_IF_ERROR(
      query.table.CheckSize(query.table.rows, outputs * (summaries + samples)))
      << "that counts the predictions and their samples";
  std::vector<Random> streams;
  streams.reserve(query.tasks.size());
  for (const std::string& name : query.records.tasks.names) {
    streams.push_back(Random(seed).Fork(name));
  }
  at::Tensor all = ReadMarginals(fitted.model(), query.tasks,
                                 fitted.shape().input_dims, Summarize);
  if (samples > 0) {
    all = at::cat({all, fitted.Sample(query.tasks, samples,
                                      ForkEach(streams, "samples"))});
  }
  const auto values = all.accessor<double, 2>();
  std::vector<double> column(query.table.rows);
  for (int c = 0; c < outputs; ++c) {
    for (int64_t i = 0; i < all.size(0); ++i) {
      const std::string name = absl::StrCat(
          fitted.columns().output(c), "_",
          i < summaries ? kSummaries[i]
                        : absl::StrCat("sample_", i - summaries + 1));
      int64_t target = c;
      for (const std::vector<int64_t>& rows : query.rows) {
        for (const int64_t row : rows) {
          column[row] = values[i][std::exchange(target, target + outputs)];
          if (std::isfinite(column[row])) continue;
          return query.table.Error(absl::StrCat("the model has no finite ",
                                                Quoted(name), " for ",
                                                query.table.Place(row)));
        }
      }
      predictions.columns.push_back(Column::Of(name, column));
    }
  }
  predictions.log_likelihood = Score(fitted, query, streams);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Predictions> Predict(const FittedModel& fitted,
                                    const Query& query, int64_t samples,
                                    uint64_t seed) {
  Predictions predictions;
  ABSL_RETURN_IF_ERROR(CatchErrors(
      [&] { return Run(fitted, query, samples, seed, predictions); }));
  return predictions;
}

}  // namespace np
