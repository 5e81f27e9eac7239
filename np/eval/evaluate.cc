#include "np/eval/evaluate.h"

#include <ATen/Parallel.h>

#include <algorithm>
#include <iostream>
#include <iterator>
#include <set>
#include <utility>

#include "absl/status/status_macros.h"
#include "np/core/device.h"
#include "np/core/file.h"
#include "np/core/options.h"
#include "np/core/parallel.h"
#include "np/eval/model_store.h"
#include "np/eval/pictures.h"
#include "np/eval/report/report.h"
#include "np/eval/score.h"
#include "np/eval/study.h"
#include "np/eval/test_set.h"
#include "np/eval/training_runs.h"

namespace np {
namespace {

// Whether the model is ready to score: it needs no training, or is stored.
absl::StatusOr<bool> Load(const Pipeline::Entry& entry,
                          const EvalOptions& options) {
  if (!entry.objective) return true;
  if (options.retrain) return false;
  for (const auto& folder : {options.model_dir, options.shipped_models}) {
    const std::filesystem::path path = folder / ModelFileName(entry.recipe);
    ABSL_ASSIGN_OR_RETURN(const bool loaded,
                          LoadModel(path, entry.recipe, *entry.model));
    if (loaded) {
      std::cerr << "Loaded " << entry.name << " from " << path.string() << '\n';
      return true;
    }
  }
  return false;
}

absl::StatusOr<TestSet> TestSetOf(const Study::Group& group,
                                  const EvalOptions& options) {
  return MakeTestSet(group.pipeline->config, *group.pipeline->test_data,
                     options.test_tasks);
}

// Finds the tasks that a model would refuse only after hours of training.
absl::Status TryTestSets(const Study& study, const EvalOptions& options) {
  for (const Study::Group& group : study.groups) {
    ABSL_ASSIGN_OR_RETURN(const TestSet set, TestSetOf(group, options));
    for (const Pipeline::Entry* entry : Study::Entries(group)) {
      ABSL_RETURN_IF_ERROR(
          TryTasks(entry->name, *entry->model, set, 0, set.tasks.size()));
    }
  }
  return absl::OkStatus();
}

// Of the models that several studies share, only the first gets its weights.
absl::StatusOr<std::vector<Study>> Ready(std::span<const ConfigFile> files,
                                         const EvalOptions& options) {
  if (options.threads > 0) at::set_num_threads(options.threads);
  ABSL_ASSIGN_OR_RETURN(const at::Device device, OpenDevice(options.device));
  std::vector<Study> studies;
  for (const ConfigFile& file : files) {
    ABSL_ASSIGN_OR_RETURN(studies.emplace_back(),
                          Study::Assemble(file, options.only));
  }

  std::set<std::string> recipes;
  std::vector<const Pipeline::Entry*> stored;
  std::vector<const Pipeline::Entry*> untrained;
  for (const Study& study : studies) {
    for (const Study::Group& group : study.groups) {
      for (const Pipeline::Entry* entry : Study::Entries(group)) {
        if (!recipes.insert(ToText(entry->recipe)).second) continue;
        ABSL_ASSIGN_OR_RETURN(const bool ready, Load(*entry, options));
        (ready ? stored : untrained).push_back(entry);
      }
    }
  }
  if (!untrained.empty()) {
    for (const Study& study : studies) {
      ABSL_RETURN_IF_ERROR(TryTestSets(study, options));
    }
    ABSL_RETURN_IF_ERROR(CheckWritable(options.model_dir));
  }
  ABSL_RETURN_IF_ERROR(CheckWritable(options.output_dir));
  const int usual_jobs = device.is_cpu() ? 1 : at::get_num_threads();
  ABSL_RETURN_IF_ERROR(
      TrainAndStore(untrained, options.model_dir, device,
                    options.jobs > 0 ? options.jobs : usual_jobs));
  for (const Pipeline::Entry* entry : stored) MoveTo(device, *entry->model);
  return studies;
}

// Every denoiser's noise, and examples of the first.
void Illustrate(const Study::Group& group, const TestSet& test_set,
                Evaluation& evaluation) {
  bool examples =
      test_set.shape.input_dims == 1 && test_set.shape.channels() == 1;
  for (const Pipeline::Entry* entry : Study::Entries(group)) {
    const Denoiser* denoiser = entry->model->denoiser();
    if (denoiser == nullptr) continue;
    NoiseCurve noise = {.result_name = entry->name};
    for (int level = 0; level < denoiser->levels(); ++level) {
      noise.gains.push_back(denoiser->Noise(level).gain);
      noise.variances.push_back(denoiser->Noise(level).variance);
    }
    if (std::ranges::count(evaluation.noise, noise.variances,
                           &NoiseCurve::variances) == 0) {
      evaluation.noise.push_back(std::move(noise));
    }
    if (std::exchange(examples, false) &&
        std::ranges::count(evaluation.tasks, entry->name,
                           &TaskPicture::result_name) == 0) {
      evaluation.tasks.push_back(
          DrawNoisedTask(entry->name, *denoiser, *entry->data,
                         Random(entry->recipe.seed()).Fork("picture")));
      std::ranges::move(DrawChains(entry->name, *entry->model, test_set),
                        std::back_inserter(evaluation.chains));
    }
  }
}

absl::Status Run(const ConfigFile& file, const EvalOptions& options,
                 Evaluation& evaluation) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<Study> studies,
                        Ready({&file, 1}, options));
  const Study& study = studies.front();
  if (file.config().tuning()) {
    evaluation.notes.emplace_back("These scores are from validation tasks.");
  }
  for (size_t i = 0; i < study.groups.size(); ++i) {
    ABSL_ASSIGN_OR_RETURN(const TestSet test_set,
                          TestSetOf(study.groups[i], options));
    for (const Study::Row& row : study.groups[i].rows) {
      ABSL_ASSIGN_OR_RETURN(evaluation.results.emplace_back(),
                            Score(row, test_set));
      evaluation.results.back().task_set = i;
    }
    // A picture that fails must not cost the scores.
    const absl::Status drawn = CatchErrors([&] {
      Illustrate(study.groups[i], test_set, evaluation);
      return absl::OkStatus();
    });
    if (!drawn.ok()) {
      std::cerr << "Left out pictures: " << drawn.message() << '\n';
    }
  }

  evaluation.title = study.config.title();
  evaluation.config = ToText(study.config);
  ABSL_RETURN_IF_ERROR(WriteFileAtomically(
      options.output_dir / "resolved.pbtxt", evaluation.config));
  return WriteReport(evaluation, options.output_dir);
}

}  // namespace

absl::StatusOr<Evaluation> Evaluate(const ConfigFile& file,
                                    const EvalOptions& options) {
  Evaluation evaluation;
  ABSL_RETURN_IF_ERROR(
      CatchErrors([&] { return Run(file, options, evaluation); }));
  return evaluation;
}

absl::Status Prepare(std::span<const ConfigFile> files,
                     const EvalOptions& options) {
  return CatchErrors([&] { return Ready(files, options).status(); });
}

}  // namespace np
