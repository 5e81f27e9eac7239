#include "np/eval/evaluate.h"

#include <algorithm>
#include <iostream>
#include <memory>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_format.h"
#include "np/core/errors.h"
#include "np/core/file.h"
#include "np/core/file_lock.h"
#include "np/core/options.h"
#include "np/core/ranks.h"
#include "np/eval/pictures.h"
#include "np/eval/prepare.h"
#include "np/eval/report/report.h"
#include "np/eval/score_store.h"
#include "np/eval/study.h"
#include "np/eval/training_runs.h"

namespace np {
namespace {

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
    if (!std::ranges::contains(evaluation.noise, noise.variances,
                               &NoiseCurve::variances)) {
      evaluation.noise.push_back(std::move(noise));
    }
    if (std::exchange(examples, false) &&
        !std::ranges::contains(evaluation.tasks, entry->name,
                               &TaskPicture::result_name)) {
      evaluation.tasks.push_back(
          DrawNoisedTask(entry->name, *denoiser, *entry->data,
                         Random(entry->recipe.seed()).Fork("picture")));
      evaluation.chains.append_range(
          DrawChains(entry->name, *entry->model, test_set));
    }
  }
}

// Scores the study's results, and keeps each until there is a report.
absl::Status ScoreAll(const Study& study, const EvalOptions& options,
                      Evaluation& evaluation) {
  ABSL_RETURN_IF_ERROR(PrepareModels({&study, 1}, options));
  const ScoreStore store(options.output_dir, study.config);
  for (size_t i = 0; i < study.groups.size(); ++i) {
    ABSL_ASSIGN_OR_RETURN(const TestSet test_set,
                          study.groups[i].MakeTests(options.test_tasks));
    for (const Study::Row& row : study.groups[i].rows) {
      ABSL_ASSIGN_OR_RETURN(evaluation.results.emplace_back(),
                            store.ScoreOnce(row, test_set));
      evaluation.results.back().task_set = i;
    }
    if (!Leads() || options.shards > 1) continue;
    // A picture that fails must not cost the scores.
    const absl::Status drawn = CatchErrors([&] {
      Illustrate(study.groups[i], test_set, evaluation);
      return absl::OkStatus();
    });
    if (!drawn.ok()) {
      std::cerr << "Left out pictures: " << drawn.message() << '\n';
    }
  }
  return absl::OkStatus();
}

absl::Status ScoreAndReport(const Study& study, const EvalOptions& options,
                            Evaluation& evaluation) {
  ABSL_RETURN_IF_ERROR(ScoreAll(study, options, evaluation));
  if (study.config.tuning()) {
    evaluation.notes.emplace_back("These scores are from validation tasks.");
  }
  evaluation.title = study.config.title();
  evaluation.config = ToText(study.config);
  if (!Leads()) return absl::OkStatus();
  ABSL_RETURN_IF_ERROR(WriteFileAtomically(
      options.output_dir / "resolved.pbtxt", evaluation.config));
  ABSL_RETURN_IF_ERROR(WriteReport(evaluation, options.output_dir));
  ScoreStore(options.output_dir, study.config).Clear();
  return absl::OkStatus();
}

absl::Status Run(const ConfigFile& file, EvalOptions options,
                 Evaluation& evaluation) {
  ABSL_ASSIGN_OR_RETURN(const Study study, Study::Assemble(file, options.only));
  ABSL_RETURN_IF_ERROR(CheckWritable(options.output_dir));
  const bool sharded = options.shards > 1;
  if (sharded) {
    ABSL_ASSIGN_OR_RETURN(Study part, Study::Assemble(file, options.only));
    part.KeepShard(options.shard, options.shards);
    Evaluation unused;
    ABSL_RETURN_IF_ERROR(ScoreAll(part, options, unused));
    options.shards = 1;
    options.retrain = false;
  }
  std::unique_ptr<FileLock> lock;
  if (Leads()) {
    ABSL_ASSIGN_OR_RETURN(lock,
                          FileLock::Wait(options.output_dir / ".lock",
                                         options.output_dir.string(),
                                         /*give_up=*/[&] { return !sharded; }));
  }
  // The shard that finds every score writes the report.
  if (sharded &&
      OnAnyRank(Leads() &&
                !ScoreStore(options.output_dir, study.config).HasAll(study))) {
    return absl::OkStatus();
  }
  return ScoreAndReport(study, options, evaluation);
}

absl::StatusOr<std::vector<Study>> PartsOf(std::span<const ConfigFile> files,
                                           const EvalOptions& options) {
  std::vector<Study> parts;
  for (size_t i = 0; i < files.size(); ++i) {
    ABSL_ASSIGN_OR_RETURN(parts.emplace_back(),
                          Study::Assemble(files[i], options.only));
    parts.back().KeepShard(options.ShardOfConfig(i), options.shards);
  }
  return parts;
}

}  // namespace

absl::StatusOr<Evaluation> Evaluate(const ConfigFile& file,
                                    const EvalOptions& options) {
  Evaluation evaluation;
  ABSL_RETURN_IF_ERROR(
      CatchErrors([&] { return Run(file, options, evaluation); }));
  ABSL_RETURN_IF_ERROR(Conclude({&file, 1}, options));
  return evaluation;
}

absl::Status Prepare(std::span<const ConfigFile> files,
                     const EvalOptions& options) {
  return CatchErrors([&]() -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(const std::vector<Study> studies,
                          PartsOf(files, options));
    ABSL_RETURN_IF_ERROR(CheckWritable(options.output_dir));
    return PrepareModels(studies, options);
  });
}

absl::Status Conclude(std::span<const ConfigFile> files,
                      const EvalOptions& options) {
  if (!options.retrain || !Leads()) return absl::OkStatus();
  return CatchErrors([&]() -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(const std::vector<Study> studies,
                          PartsOf(files, options));
    for (const Study& study : studies) {
      for (const Study::Group& group : study.groups) {
        for (const Pipeline::Entry* entry : Study::Entries(group)) {
          DropCheckpoint(*entry, options);
        }
      }
    }
    return absl::OkStatus();
  });
}

}  // namespace np
