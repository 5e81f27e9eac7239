#include "np/eval/evaluate.h"

#include <ATen/Parallel.h>

#include <algorithm>
#include <iostream>
#include <iterator>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/time/clock.h"
#include "np/core/file.h"
#include "np/core/options.h"
#include "np/core/parallel.h"
#include "np/eval/model_store.h"
#include "np/eval/pipeline.h"
#include "np/eval/report/report.h"
#include "np/eval/score.h"
#include "np/eval/test_set.h"
#include "np/train/train.h"
#include "np/train/trainer.h"

namespace np {
namespace {

// Whether the model is ready to score: it needs no training, or is stored.
absl::StatusOr<bool> Load(const Pipeline::Entry& entry,
                          const EvalOptions& options) {
  if (!entry.objective) return true;
  if (options.retrain) return false;
  for (const auto& folder :
       {options.output_dir / "models", options.shipped_models}) {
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

absl::Status TrainAndStore(const Pipeline::Entry& entry, const DataSet& data,
                           const std::filesystem::path& output_dir) {
  const std::string name = ModelFileName(entry.recipe);
  // Until the run ends its best weights lie elsewhere, so that they are never
  // taken for the finished model.
  const std::filesystem::path checkpoint = output_dir / "checkpoints" / name;
  ABSL_RETURN_IF_ERROR(
      Train(entry.name, entry.recipe, data, *entry.objective, *entry.model,
            [&] { return SaveModel(checkpoint, entry.recipe, *entry.model); }));
  ABSL_RETURN_IF_ERROR(
      SaveModel(output_dir / "models" / name, entry.recipe, *entry.model));
  std::filesystem::remove(checkpoint);
  return absl::OkStatus();
}

absl::Status CheckWritable(const std::filesystem::path& folder) {
  const std::filesystem::path probe = folder / ".writable";
  ABSL_RETURN_IF_ERROR(WriteFileAtomically(probe, ""));
  std::filesystem::remove(probe);
  return absl::OkStatus();
}

absl::Status EvaluateEntry(const Pipeline::Entry& entry,
                           const TestSet& test_set, Evaluation& evaluation) {
  const Training& training = entry.recipe.training();
  for (const Pipeline::Row& row : entry.rows) {
    const absl::Time start = absl::Now();
    ABSL_ASSIGN_OR_RETURN(
        std::vector<TaskScore> scores,
        Score(row.name, *entry.model, *row.deployment, test_set));
    evaluation.results.push_back(
        {.name = row.name,
         .method = row.deployment->Describe(),
         .parameters = CountParameters(*entry.model),
         .training_tasks =
             entry.objective ? Steps(training) * training.batch_size() : 0,
         .seconds = absl::ToDoubleSeconds(absl::Now() - start),
         .scores = std::move(scores)});
  }
  const Denoiser* denoiser = entry.model->denoiser();
  if (denoiser && test_set.shape.input_dims == 1 &&
      test_set.shape.channels() == 1) {
    std::ranges::move(DrawChains(entry.name, *denoiser, test_set),
                      std::back_inserter(evaluation.chains));
  }
  return absl::OkStatus();
}

absl::Status Run(const ConfigFile& file, const EvalOptions& options,
                 Evaluation& evaluation) {
  if (options.threads > 0) at::set_num_threads(options.threads);
  ABSL_ASSIGN_OR_RETURN(Pipeline pipeline, Pipeline::Assemble(file));
  if (!options.only.empty()) {
    ABSL_RETURN_IF_ERROR(pipeline.KeepOnly(options.only));
  }
  ABSL_ASSIGN_OR_RETURN(const TestSet test_set,
                        options.test_tasks.empty()
                            ? DrawTestSet(pipeline.config, *pipeline.data)
                            : ReadTestSet(options.test_tasks, pipeline.config,
                                          pipeline.data->shape()));
  ABSL_RETURN_IF_ERROR(CheckWritable(options.output_dir));

  std::vector<const Pipeline::Entry*> untrained;
  for (const Pipeline::Entry& entry : pipeline.entries) {
    ABSL_ASSIGN_OR_RETURN(const bool ready, Load(entry, options));
    if (!ready) untrained.push_back(&entry);
  }
  if (!untrained.empty()) {
    for (const Pipeline::Entry& entry : pipeline.entries) {
      ABSL_RETURN_IF_ERROR(TryTasks(entry.name, *entry.model, test_set, 0,
                                    test_set.tasks.size()));
    }
  }
  for (const Pipeline::Entry* entry : untrained) {
    ABSL_RETURN_IF_ERROR(
        TrainAndStore(*entry, *pipeline.data, options.output_dir));
  }
  for (const Pipeline::Entry& entry : pipeline.entries) {
    ABSL_RETURN_IF_ERROR(EvaluateEntry(entry, test_set, evaluation));
  }

  evaluation.title = pipeline.config.title();
  evaluation.config = ToText(pipeline.config);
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

}  // namespace np
