#include "np/fit/one_model.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "np/core/device.h"
#include "np/eval/pipeline.h"
#include "np/eval/prepare.h"
#include "np/io/table.h"
#include "np/train/train.h"

namespace np {

absl::StatusOr<FittedModel> TrainOneModel(const Recipe& recipe,
                                          DeploymentConfig deployment,
                                          const std::string& device_name) {
  ABSL_ASSIGN_OR_RETURN(const at::Device device, OpenDevice(device_name));
  ABSL_RETURN_IF_ERROR(Validate(recipe));
  Recipe whole = recipe;
  Resolve(whole);
  ABSL_ASSIGN_OR_RETURN(auto data, DataRegistry::Create(whole.data()));
  if (deployment.ByteSizeLong() == 0) {
    ABSL_ASSIGN_OR_RETURN(const auto model,
                          CreateModel(whole.model(), data->shape(), Random(0)));
    deployment = DefaultDeployment(*model);
  }
  Config config;
  config.set_seed(recipe.seed());
  config.set_test_tasks(1);
  *config.mutable_data() = recipe.data();
  *config.mutable_sizes() = recipe.sizes();
  *config.mutable_training() = recipe.training();
  Experiment& experiment = *config.add_experiment();
  experiment.set_name("the model");
  *experiment.mutable_model() = recipe.model();
  experiment.add_result()->set_name("the result");
  *experiment.mutable_result(0)->mutable_deployment() = std::move(deployment);
  ABSL_ASSIGN_OR_RETURN(const ConfigFile file,
                        ConfigFile::Parse("the recipe", ToText(config)));
  ABSL_ASSIGN_OR_RETURN(const Pipeline pipeline,
                        Pipeline::Assemble(file, 0, std::move(data)));
  const Pipeline::Entry& entry = pipeline.entries[0];
  if (entry.objective) {
    MoveTo(device, *entry.model);
    const FastConvolutions fast;
    ABSL_RETURN_IF_ERROR(Train(entry.name, entry.recipe, *entry.data,
                               *entry.objective, *entry.model)
                             .status());
  }
  return FittedModel::Create(entry.recipe, entry.model->Parameters());
}

absl::StatusOr<FittedModel> FindStoredModel(const ConfigFile& file,
                                            std::string_view experiment,
                                            const EvalOptions& options) {
  ABSL_ASSIGN_OR_RETURN(const Pipeline pipeline, Pipeline::Assemble(file));
  std::vector<std::string> names;
  for (const Pipeline::Entry& entry : pipeline.entries) {
    names.push_back(entry.name);
    if (entry.name != experiment) continue;
    ABSL_ASSIGN_OR_RETURN(const bool stored, LoadStored(entry, options));
    if (stored) {
      return FittedModel::Create(entry.recipe, entry.model->Parameters());
    }
    return absl::NotFoundError(absl::StrCat(
        entry.name, " is neither shipped nor in ", options.model_dir.string(),
        ". Evaluating its config trains it"));
  }
  return absl::NotFoundError(absl::StrCat("there is no experiment ",
                                          Quoted(experiment), ", but ",
                                          absl::StrJoin(names, ", ")));
}

}  // namespace np
