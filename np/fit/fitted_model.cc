#include "np/fit/fitted_model.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "np/core/model_file.h"
#include "np/core/options.h"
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

// Their survey has no range, and so refuses no value.
TableData PlainColumns(const Shape& shape) {
  const auto name = [](std::string_view stem, int index, int count) {
    return count == 1 ? std::string(stem) : absl::StrCat(stem, index + 1);
  };
  TableData columns;
  columns.add_task("task");
  for (int d = 0; d < shape.input_dims; ++d) {
    columns.add_input(name("x", d, shape.input_dims));
    columns.mutable_survey()->add_input();
  }
  for (int c = 0; c < shape.channels(); ++c) {
    *(c < shape.outputs ? columns.add_output() : columns.add_side()) =
        name("y", c, shape.channels());
    columns.mutable_survey()->add_channel()->set_deviation(1);
  }
  return columns;
}

}  // namespace

DeploymentConfig DefaultDeployment(const Model& model) {
  DeploymentConfig config;
  if (model.latent() != nullptr) {
    SelectPlugin("np.latent_sampling", config);
  } else if (model.denoiser() != nullptr) {
    SelectPlugin("np.denoising", config);
  } else {
    config.MutableExtension(autoregressive)->set_growth(kBlockGrowth);
  }
  return config;
}

absl::StatusOr<FittedModel> FittedModel::Create(Recipe recipe,
                                                const NamedTensors& weights) {
  FittedModel fitted;
  fitted.recipe_ = std::move(recipe);
  ABSL_RETURN_IF_ERROR(Validate(fitted.recipe_));
  Resolve(fitted.recipe_);
  const DataConfig& data = fitted.recipe_.data();
  if (IsSurveyed(data.GetExtension(table))) {
    fitted.columns_ = data.GetExtension(table);
    fitted.shape_ = ShapeOf(fitted.columns_);
  } else if (ToText(data).contains("[np.table]")) {
    // Its shape would come from whatever file it names.
    return absl::InvalidArgumentError(
        "this model learned from a table, but not by `fit`");
  } else {
    ABSL_ASSIGN_OR_RETURN(const auto source, DataRegistry::Create(data));
    fitted.shape_ = source->shape();
    fitted.columns_ = PlainColumns(fitted.shape_);
  }
  ABSL_ASSIGN_OR_RETURN(fitted.model_, CreateModel(fitted.recipe_.model(),
                                                   fitted.shape_, Random(0)));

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

absl::Status FittedModel::Save(const std::filesystem::path& path) const {
  return SaveModel(path, recipe_, *model_);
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
                               const DeploymentConfig& chosen, Run run) const {
  return InBatches(tasks, [&](int64_t first, std::span<const TaskData> batch) {
    std::vector<at::Tensor> results;
    // Neighbours with the same subset run together.
    while (!batch.empty()) {
      DeploymentConfig config = DefaultDeployment(*model_);
      const int64_t subset = Subset(batch.front().targets);
      if (subset > 0) {
        config.MutableExtension(autoregressive)->set_subset(subset);
      }
      if (chosen.ByteSizeLong() > 0) config = chosen;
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
    return Joined(results, -1);
  });
}

double FittedModel::LogLikelihood(std::span<const TaskData> tasks,
                                  Streams streams,
                                  const DeploymentConfig& chosen) const {
  return Deploy(
             tasks, streams, chosen,
             [&](const Deployment& deployment, const Task& task, Streams own) {
               return deployment.LogLikelihood(*model_, task, own);
             })
      .sum()
      .item<double>();
}

at::Tensor FittedModel::Sample(std::span<const TaskData> tasks, int64_t samples,
                               Streams streams,
                               const DeploymentConfig& chosen) const {
  return Deploy(
      tasks, streams, chosen,
      [&](const Deployment& deployment, const Task& task, Streams own) {
        const Inputs& targets = task.targets.inputs;
        return WithoutPadding(
            deployment.Sample(*model_, task.context, targets, samples, own)
                .transpose(0, 1),
            targets);
      });
}

}  // namespace np
