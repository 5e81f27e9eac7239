#include "np/eval/report/json.h"

#include <string>

#include "nlohmann/json.hpp"
#include "np/eval/report/results.h"
#include "np/eval/report/summary.h"

namespace np {
namespace {

// Keeps keys as inserted, so that context size 10 follows 9 and not 1.
using Json = nlohmann::ordered_json;

Json Interval(const Summary& summary) {
  return summary.ci95 ? Json(*summary.ci95) : Json();
}

Json ToJson(const Result& result, const std::vector<Result>& all) {
  Json differences = Json::object();
  for (const Result& other : all) {
    if (const auto paired = SummarizeDifference(result, other)) {
      differences[other.name] = {{"mean", paired->log_likelihood},
                                 {"ci95", Interval(*paired)}};
    }
  }
  const Summary summary = Summarize(result);
  Json by_context_size = Json::object();
  for (const auto& [size, mean] : summary.log_likelihood_by_context_size) {
    by_context_size[std::to_string(size)] = mean;
  }
  Json by_task = Json::array();
  for (const TaskScore& task : result.scores) {
    by_task.push_back({{"context_size", task.context_size},
                       {"log_likelihood", task.log_likelihood}});
  }
  Json json = {
      {"name", result.name},
      {"log_likelihood", summary.log_likelihood},
      {"ci95", Interval(summary)},
      {"tasks", summary.tasks},
      {"seconds", result.seconds},
      {"by_context_size", by_context_size},
      {"method", result.method},
      {"parameters", result.parameters},
      {"training_tasks", result.training_tasks},
      {"passes", result.passes},
      {"by_seed", result.by_seed},
      {"differences", differences},
      {"by_task", by_task},
  };
  if (const auto kl = SummarizeKl(result, all)) {
    json["kl"] = kl->log_likelihood;
    json["kl_ci95"] = Interval(*kl);
  }
  if (result.validation) json["validation"] = *result.validation;
  for (const Accuracy& accuracy : result.accuracy) {
    json["by_output"][accuracy.output] = {{"targets", accuracy.targets},
                                          {"rmse", accuracy.rmse},
                                          {"crps", accuracy.crps},
                                          {"coverage", accuracy.coverage}};
  }
  return json;
}

}  // namespace

std::string FormatJson(const Evaluation& evaluation) {
  Json json = {{"results", Json::array()}};
  if (!evaluation.kept.empty()) json["kept"] = evaluation.kept;
  for (const Result& result : evaluation.results) {
    json["results"].push_back(ToJson(result, evaluation.results));
  }
  // By default, a name that is not UTF-8 would throw.
  return json.dump(/*indent=*/2, ' ', /*ensure_ascii=*/false,
                   Json::error_handler_t::replace) +
         '\n';
}

}  // namespace np
