#include "np/fit/fitted_model.h"

#include <ATen/ops/cat.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "absl/status/status_macros.h"
#include "np/core/model_file.h"
#include "np/core/options.h"
#include "np/core/requirements.h"
#include "np/data/table/records.h"
#include "np/deploy/autoregressive.pb.h"
#include "np/eval/model_store.h"
#include "np/fit/marginals.h"
#include "np/models/cnp.pb.h"
#include "np/models/scaled.pb.h"
#include "np/models/trivial.pb.h"

namespace np {
namespace {

bool IsSurveyed(const TableData& columns) {
  const TableSurvey& survey = columns.survey();
  return columns.input_size() > 0 &&
         survey.input_size() == columns.input_size() &&
         survey.covariate_size() == columns.covariate_size() &&
         survey.channel_size() == columns.output_size() + columns.side_size();
}

}  // namespace

absl::StatusOr<FittedModel> FittedModel::Create(Recipe recipe,
                                                const NamedTensors& weights) {
  FittedModel fitted;
  fitted.recipe_ = std::move(recipe);
  FieldPath unused;
  ABSL_RETURN_IF_ERROR(Validate(fitted.recipe_, unused));
  if (!IsSurveyed(fitted.columns())) {
    return absl::InvalidArgumentError("this model was not fitted to a table");
  }
  fitted.shape_ = ShapeOf(fitted.columns());
  ABSL_ASSIGN_OR_RETURN(fitted.model_, CreateModel(fitted.recipe_.model(),
                                                   fitted.shape_, Random(0)));
  ABSL_RETURN_IF_ERROR(RequireExactDensity(*fitted.model_));
  ABSL_RETURN_IF_ERROR(LoadWeights(weights, fitted.model_->Parameters()));
  return fitted;
}

absl::StatusOr<FittedModel> FittedModel::Load(
    const std::filesystem::path& path) {
  ABSL_ASSIGN_OR_RETURN(const ModelFile file, ReadModelFile(path));
  ABSL_ASSIGN_OR_RETURN(Recipe recipe, RecipeIn(file, path));
  ABSL_ASSIGN_OR_RETURN(FittedModel fitted,
                        Create(std::move(recipe), file.weights),
                        _.SetPrepend() << path.string() << ": ");
  return fitted;
}

// A constant gains nothing from autoregression. A network without a GP breaks
// down on contexts far denser than its training data, so it visits about two
// targets for each cell of the usual spacing, and predicts the rest from them.
int64_t FittedModel::Subset(const PointList& targets) const {
  const Scaled& units = recipe_.model().GetExtension(scaled);
  if (units.base().HasExtension(trivial)) return 1;
  if (!units.base().HasExtension(cnp)) return 0;
  std::set<std::vector<double>> cells;
  for (int64_t i = 0; i < targets.size(); ++i) {
    std::vector<double> cell = {static_cast<double>(targets.channel[i])};
    for (int d = 0; d < units.input_size(); ++d) {
      cell.push_back(std::floor(targets.x[i * shape_.input_dims + d] /
                                units.input(d).scale()));
    }
    cells.insert(std::move(cell));
  }
  return 2 * std::ssize(cells) < targets.size() ? 2 * std::ssize(cells) : 0;
}

at::Tensor FittedModel::Deploy(std::span<const TaskData> tasks, Streams streams,
                               Run run) const {
  return InBatches(tasks, [&](int64_t first, std::span<const TaskData> batch) {
    std::vector<at::Tensor> results;
    // Neighbours with the same subset run together.
    while (!batch.empty()) {
      DeploymentConfig config;
      const int64_t subset = Subset(batch.front().targets);
      config.MutableExtension(autoregressive)->set_subset(subset);
      config.MutableExtension(autoregressive)->set_growth(kBlockGrowth);
      size_t count = 1;
      while (count < batch.size() && Subset(batch[count].targets) == subset) {
        ++count;
      }
      results.push_back(run(*DeploymentRegistry::Create(config).value(),
                            Batch(batch.first(count), shape_.input_dims),
                            streams.subspan(first, count)));
      first += count;
      batch = batch.subspan(count);
    }
    return at::cat(results, -1);
  });
}

double FittedModel::LogLikelihood(std::span<const TaskData> tasks,
                                  Streams streams) const {
  return Deploy(
             tasks, streams,
             [&](const Deployment& deployment, const Task& task, Streams own) {
               return deployment.LogLikelihood(*model_, task, own);
             })
      .sum()
      .item<double>();
}

at::Tensor FittedModel::Sample(std::span<const TaskData> tasks, int64_t samples,
                               Streams streams) const {
  return Deploy(
      tasks, streams,
      [&](const Deployment& deployment, const Task& task, Streams own) {
        const Inputs& targets = task.targets.inputs;
        return WithoutPadding(
            deployment.Sample(*model_, task.context, targets, samples, own)
                .transpose(0, 1),
            targets);
      });
}

}  // namespace np
