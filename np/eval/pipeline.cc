#include "np/eval/pipeline.h"

#include <algorithm>
#include <set>
#include <string_view>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "np/core/options.h"

namespace np {
namespace {

// A part of the config, which gives its line to the faults found in it.
class Place {
 public:
  explicit Place(const ConfigFile& file) : file_(&file) {}

  Place At(std::string_view field, int index = -1) const {
    const auto* type = path_.empty() ? Config::descriptor()
                                     : path_.back().field->message_type();
    Place inner = *this;
    inner.path_.push_back({type->FindFieldByName(field), index});
    return inner;
  }

  absl::Status Blame(const absl::Status& status) const {
    return file_->Locate(status, path_);
  }

  template <typename T>
  absl::StatusOr<T> Blame(absl::StatusOr<T> result) const {
    if (result.ok()) return result;
    return Blame(result.status());
  }

 private:
  const ConfigFile* file_;
  FieldPath path_;
};

absl::Status CheckSizes(const Sizes& sizes) {
  if (sizes.min_context() <= sizes.max_context()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("min_context is ", sizes.min_context(),
                   ", but must be at most max_context, ", sizes.max_context()));
}

// The test set and a training batch are each held in memory.
absl::Status CheckCoordinates(std::string_view what, int64_t tasks,
                              const Sizes& sizes, const Shape& shape) {
  constexpr int64_t kMaxCoordinates = 30'000'000;
  const int64_t coordinates = tasks * shape.outputs * shape.input_dims *
                              (sizes.max_context() + sizes.targets());
  if (coordinates <= kMaxCoordinates) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("the ", what, " have up to ", coordinates,
                   " input coordinates, and the limit is ", kMaxCoordinates));
}

absl::Status ClaimName(const std::string& name, std::set<std::string>& taken) {
  if (name.empty()) return absl::InvalidArgumentError("the name is empty");
  if (taken.insert(name).second) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("the name \"", name, "\" is used twice"));
}

// Whether an objective or a deployment can work with a model.
template <typename Plugin, typename Slot>
absl::Status CheckFit(const Plugin& plugin, const Slot& slot,
                      const Model& model, const ModelConfig& model_slot) {
  absl::Status status = plugin.Check(model);
  if (status.ok()) return status;
  return absl::InvalidArgumentError(absl::StrCat(
      "[", PluginIn(slot).value()->full_name(), "] does not suit [",
      PluginIn(model_slot).value()->full_name(), "]: ", status.message()));
}

template <typename Message>
Message Overridden(Message message, const Message& change) {
  Override(change, message);
  return message;
}

// Applies the field called `name` to `options`, which are those of `data`.
absl::StatusOr<std::shared_ptr<const DataSet>> ChangeData(
    std::string_view name, const DataConfig& change, DataConfig& options,
    std::shared_ptr<const DataSet> data) {
  if (change.ByteSizeLong() == 0) return data;
  Override(change, options);
  ABSL_RETURN_IF_ERROR(Validate(options));
  Resolve(options);
  ABSL_ASSIGN_OR_RETURN(auto changed, DataRegistry::Create(options));
  if (changed->shape() == data->shape()) return changed;
  return absl::InvalidArgumentError(
      absl::StrCat(name, " has other numbers of inputs or outputs than data"));
}

// Sizes the training tasks for a model that takes so many auxiliary points from
// the targets, and deployments that move so many targets into the context.
absl::StatusOr<Sizes> TrainingSizes(const Config& config, int64_t auxiliary,
                                    int64_t observed, Experiment& experiment) {
  if (!experiment.training_sizes().has_max_context() && observed > 0) {
    experiment.mutable_training_sizes()->set_max_context(
        config.sizes().max_context() + observed);
  }
  if (!experiment.training_sizes().has_targets() && auxiliary > 0) {
    experiment.mutable_training_sizes()->set_targets(config.sizes().targets() +
                                                     auxiliary);
  }
  Sizes sizes = Overridden(config.sizes(), experiment.training_sizes());
  ABSL_RETURN_IF_ERROR(CheckSizes(sizes));
  if (sizes.targets() > auxiliary) return sizes;
  return absl::InvalidArgumentError(
      absl::StrCat("targets is ", sizes.targets(), ", but must exceed the ",
                   auxiliary, " auxiliary points"));
}

// Writes the choices made here into `experiment`.
absl::StatusOr<Pipeline::Entry> AssembleEntry(
    const Config& config, const std::shared_ptr<const DataSet>& data,
    uint64_t seed, const Place& place, Experiment& experiment) {
  Training training = Overridden(config.training(), experiment.training());
  Resolve(training);

  Pipeline::Entry entry = {.name = experiment.name()};
  *entry.recipe.mutable_data() = config.data();
  ABSL_ASSIGN_OR_RETURN(
      entry.data,
      place.At("training_data")
          .Blame(ChangeData("training_data", experiment.training_data(),
                            *entry.recipe.mutable_data(), data)));
  ABSL_ASSIGN_OR_RETURN(entry.model, place.At("model").Blame(CreateModel(
                                         experiment.model(), data->shape(),
                                         Random(seed).Fork("weights"))));

  int64_t observed = 0;
  std::string_view objective = entry.model->default_objective();
  for (int i = 0; i < experiment.result_size(); ++i) {
    const Place at = place.At("result", i).At("deployment");
    const DeploymentConfig& slot = experiment.result(i).deployment();
    ABSL_ASSIGN_OR_RETURN(auto deployment,
                          at.Blame(DeploymentRegistry::Create(slot)));
    ABSL_RETURN_IF_ERROR(at.Blame(
        CheckFit(*deployment, slot, *entry.model, experiment.model())));
    observed = std::max(observed,
                        deployment->ObservedTargets(config.sizes().targets()));
    const std::string_view wanted = deployment->DefaultObjective(*entry.model);
    if (!wanted.empty()) objective = wanted;
    entry.rows.push_back({experiment.result(i).name(), slot,
                          std::move(deployment), experiment.result(i).truth()});
  }
  const Denoiser* denoiser = entry.model->denoiser();
  ABSL_ASSIGN_OR_RETURN(
      *entry.recipe.mutable_sizes(),
      place.At("training_sizes")
          .Blame(TrainingSizes(config,
                               denoiser ? denoiser->auxiliary_points() : 0,
                               observed, experiment)));

  if (entry.model->capabilities().trainable) {
    ABSL_RETURN_IF_ERROR(place.Blame(
        CheckCoordinates("tasks of a training batch", training.batch_size(),
                         entry.recipe.sizes(), data->shape())));
    if (!training.has_objective()) {
      SelectPlugin(objective, *training.mutable_objective());
    }
    *experiment.mutable_training()->mutable_objective() = training.objective();
    const Place at = place.At("training").At("objective");
    ABSL_ASSIGN_OR_RETURN(
        entry.objective,
        at.Blame(ObjectiveRegistry::Create(training.objective())));
    ABSL_RETURN_IF_ERROR(
        at.Blame(CheckFit(*entry.objective, training.objective(), *entry.model,
                          experiment.model())));
  }

  entry.recipe.set_seed(seed);
  *entry.recipe.mutable_model() = experiment.model();
  *entry.recipe.mutable_training() = training;
  return entry;
}

}  // namespace

Config WithDefaults(Config config) {
  Config rest;
  rest.mutable_experiment()->Swap(config.mutable_experiment());
  rest.mutable_sweep()->Swap(config.mutable_sweep());
  Resolve(config);
  for (Experiment& experiment : *rest.mutable_experiment()) {
    Resolve(*experiment.mutable_model());
    for (ResultConfig& result : *experiment.mutable_result()) Resolve(result);
  }
  config.MergeFrom(rest);
  return config;
}

absl::StatusOr<Pipeline> Pipeline::Assemble(
    const ConfigFile& file, int repeat, std::shared_ptr<const DataSet> data) {
  const Place root(file);
  Pipeline pipeline = {.config = WithDefaults(file.config())};
  Config& config = pipeline.config;
  ABSL_RETURN_IF_ERROR(root.At("sizes").Blame(CheckSizes(config.sizes())));
  pipeline.data = std::move(data);
  if (pipeline.data == nullptr) {
    ABSL_ASSIGN_OR_RETURN(
        pipeline.data,
        root.At("data").Blame(DataRegistry::Create(config.data())));
  }
  pipeline.data->Pin(*config.mutable_data());
  DataConfig test_options = config.data();
  ABSL_ASSIGN_OR_RETURN(pipeline.test_data,
                        root.At("test_data")
                            .Blame(ChangeData("test_data", config.test_data(),
                                              test_options, pipeline.data)));
  ABSL_RETURN_IF_ERROR(
      root.At("test_tasks")
          .Blame(CheckCoordinates("test tasks", config.test_tasks(),
                                  config.sizes(), pipeline.data->shape())));

  std::set<std::string> row_names;
  for (int i = 0; i < config.experiment_size(); ++i) {
    const Place place = root.At("experiment", i);
    Experiment& experiment = *config.mutable_experiment(i);

    for (int j = 0; j < experiment.result_size(); ++j) {
      ABSL_RETURN_IF_ERROR(
          place.At("result", j)
              .At("name")
              .Blame(ClaimName(experiment.result(j).name(), row_names)));
    }
    ABSL_ASSIGN_OR_RETURN(
        pipeline.entries.emplace_back(),
        AssembleEntry(config, pipeline.data, config.seed() + repeat, place,
                      experiment));
  }
  return pipeline;
}

}  // namespace np
