#include "np/fit/predict.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/stack.h>

#include <cmath>
#include <string>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "np/core/errors.h"
#include "np/core/options.h"
#include "np/core/text_proto.h"
#include "np/fit/marginals.h"

namespace np {
namespace {

constexpr double kLevels[] = {0.025, 0.5, 0.975};
// A model without a closed form is summarised from so many samples.
constexpr int64_t kSummarySamples = 400;

// Answers as a Distribution does, from samples [S, N].
struct Empirical {
  at::Tensor Mean() const { return samples.mean(0); }
  at::Tensor Variance() const { return samples.var(0, /*unbiased=*/true); }
  at::Tensor Quantile(double level) const {
    return std::get<0>(
        samples.kthvalue(std::lround(level * (samples.size(0) + 1)), 0));
  }

  at::Tensor samples;
};

std::vector<at::Tensor> Summaries(const auto& prediction,
                                  const Request& request) {
  std::vector<at::Tensor> rows;
  if (request.moments) rows = {prediction.Mean(), prediction.Variance().sqrt()};
  for (const double level : kLevels) {
    if (request.quantiles) rows.push_back(prediction.Quantile(level));
  }
  return rows;
}

absl::StatusOr<DeploymentConfig> ParseDeployment(const std::string& text,
                                                 const Model& model) {
  DeploymentConfig config;
  if (text.empty()) return config;
  ABSL_RETURN_IF_ERROR(ParseTextProto(text, config)).SetPrepend() << "line ";
  ABSL_RETURN_IF_ERROR(Validate(config));
  ABSL_ASSIGN_OR_RETURN(const auto deployment,
                        DeploymentRegistry::Create(config));
  ABSL_RETURN_IF_ERROR(deployment->Check(model));
  return config;
}

std::optional<double> Score(const FittedModel& fitted, const Query& query,
                            Streams streams,
                            const DeploymentConfig& deployment) {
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
  return fitted.LogLikelihood(tasks, own_streams, deployment) / count;
}

// From the order of the tasks into that of the table.
absl::StatusOr<at::Tensor> ByRow(const at::Tensor& all, const Query& query,
                                 int outputs) {
  at::Tensor values =
      at::empty({all.size(0), query.table.rows, outputs}, at::kDouble);
  const auto from = all.accessor<double, 2>();
  auto to = values.accessor<double, 3>();
  for (int64_t i = 0; i < all.size(0); ++i) {
    int64_t target = 0;
    for (const std::vector<int64_t>& rows : query.rows) {
      for (const int64_t row : rows) {
        for (int c = 0; c < outputs; ++c) {
          to[i][row][c] = from[i][target++];
          if (std::isfinite(to[i][row][c])) continue;
          return query.table.Error(
              absl::StrCat("the model has no finite prediction for ",
                           query.table.Place(row)));
        }
      }
    }
  }
  return values;
}

absl::Status Run(const FittedModel& fitted, const Query& query,
                 const Request& request, Predictions& predictions) {
  if (request.samples < 0 || request.samples > kMaxCount) {
    return absl::InvalidArgumentError(
        absl::StrCat("the samples must number from 0 to ", kMaxCount));
  }
  const int outputs = fitted.shape().outputs;
  const bool summarised = request.moments || request.quantiles;
  const bool exact = fitted.model().capabilities().exact_density;
  ABSL_RETURN_IF_ERROR(query.table.CheckSize(
      query.table.rows,
      outputs *
          (request.samples +
           (summarised && !exact ? kSummarySamples : 2 + std::ssize(kLevels)))))
      << "that counts the predictions and their samples";
  ABSL_ASSIGN_OR_RETURN(const DeploymentConfig deployment,
                        ParseDeployment(request.deployment, fitted.model()),
                        _.SetPrepend() << "the deployment: ");
  std::vector<Random> streams;
  streams.reserve(query.tasks.size());
  for (const std::string& name : query.records.tasks.names) {
    streams.push_back(Random(request.seed).Fork(name));
  }
  const auto sample = [&](int64_t count) {
    return fitted.Sample(query.tasks, count, ForkEach(streams, "samples"),
                         deployment);
  };
  std::vector<at::Tensor> parts;
  if (summarised && exact) {
    parts.push_back(ReadMarginals(
        fitted.model(), query.tasks, fitted.shape().input_dims,
        [&](const Distribution& prediction, const at::Tensor& /*y*/) {
          return Summaries(prediction, request);
        }));
  } else if (summarised) {
    parts.push_back(
        at::stack(Summaries(Empirical{sample(kSummarySamples)}, request)));
  }
  if (request.samples > 0) parts.push_back(sample(request.samples));
  if (parts.empty()) parts.push_back(at::empty({0, 0}, at::kDouble));
  ABSL_ASSIGN_OR_RETURN(predictions.values,
                        ByRow(Joined(parts, 0), query, outputs));
  if (request.likelihood) {
    predictions.log_likelihood = Score(fitted, query, streams, deployment);
  }
  return absl::OkStatus();
}

}  // namespace

std::vector<std::string> Request::Names() const {
  std::vector<std::string> names;
  if (moments) names = {"mean", "sd"};
  for (const double level : kLevels) {
    if (quantiles) {
      names.push_back(absl::StrFormat("q%03d", std::lround(1000 * level)));
    }
  }
  for (int64_t i = 1; i <= samples; ++i) {
    names.push_back(absl::StrCat("sample_", i));
  }
  return names;
}

absl::StatusOr<Predictions> Predict(const FittedModel& fitted,
                                    const Query& query,
                                    const Request& request) {
  Predictions predictions;
  ABSL_RETURN_IF_ERROR(
      CatchErrors([&] { return Run(fitted, query, request, predictions); }));
  return predictions;
}

std::vector<Column> AsColumns(const FittedModel& fitted, const Request& request,
                              const Predictions& predictions) {
  const std::vector<std::string> names = request.Names();
  std::vector<Column> columns;
  for (int c = 0; c < fitted.shape().outputs; ++c) {
    for (size_t i = 0; i < names.size(); ++i) {
      columns.push_back(
          Column::Of(absl::StrCat(fitted.columns().output(c), "_", names[i]),
                     ToVector(predictions.values[i].select(1, c))));
    }
  }
  return columns;
}

}  // namespace np
