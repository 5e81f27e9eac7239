#include "np/eval/report/json.h"

#include <string>

#include "nlohmann/json.hpp"
#include "np/eval/report/results.h"
#include "np/eval/report/summary.h"

namespace np {
namespace {

// Keeps keys as inserted, so that context size 10 follows 9 and not 1.
using Json = nlohmann::ordered_json;

Json ToJson(const Result& result) {
  const Summary summary = Summarize(result);
  Json by_context_size = Json::object();
  for (const auto& [size, mean] : summary.log_likelihood_by_context_size) {
    by_context_size[std::to_string(size)] = mean;
  }
  return {
      {"name", result.name},
      {"log_likelihood", summary.log_likelihood},
      {"ci95", summary.ci95 ? Json(*summary.ci95) : Json()},
      {"tasks", summary.tasks},
      {"seconds", result.seconds},
      {"by_context_size", by_context_size},
      {"method", result.method},
      {"parameters", result.parameters},
      {"training_tasks", result.training_tasks},
  };
}

}  // namespace

std::string FormatJson(const Evaluation& evaluation) {
  Json json = {{"results", Json::array()}};
  for (const Result& result : evaluation.results) {
    json["results"].push_back(ToJson(result));
  }
  // By default, a name that is not UTF-8 would throw.
  return json.dump(/*indent=*/2, ' ', /*ensure_ascii=*/false,
                   Json::error_handler_t::replace) +
         '\n';
}

}  // namespace np
