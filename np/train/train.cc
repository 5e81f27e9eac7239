#include "np/train/train.h"

#include <iostream>
#include <optional>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "np/core/errors.h"
#include "np/core/options.h"
#include "np/core/ranks.h"
#include "np/core/stop_signals.h"
#include "np/core/text_proto.h"
#include "np/train/progress.h"

namespace np {
namespace {

// A file's name does not cover the defaults, which may have changed since.
bool IsOf(const Recipe& recipe, const ModelFile& state) {
  Recipe stored;
  if (!ParseTextProto(state.config, stored).ok()) return false;
  Resolve(stored);
  return ToText(stored) == ToText(recipe);
}

absl::Status Resume(std::string_view name, const Recipe& recipe,
                    const Checkpoint& checkpoint, TrainingRun& run) {
  ABSL_ASSIGN_OR_RETURN(std::optional<ModelFile> state, checkpoint.Read());
  if (state && IsOf(recipe, *state)) {
    const absl::Status fault =
        CatchErrors([&] { return run.Restore(std::move(state->weights)); });
    if (!fault.ok()) return checkpoint.Unusable(fault);
    std::cerr << absl::StrFormat("Resuming %s after step %d\n", name,
                                 run.step());
  }
  return CheckSameOnAllRanks(absl::StrCat(run.step()), "their checkpoints");
}

}  // namespace

absl::StatusOr<std::vector<Validation>> Train(
    std::string_view name, const Recipe& recipe, const DataSet& data,
    const Objective& objective, Model& model, const Checkpoint& checkpoint,
    absl::Time deadline) {
  TrainingRun run(recipe, data, objective, model);
  ABSL_RETURN_IF_ERROR(Resume(name, recipe, checkpoint, run));
  const int64_t steps = LastStep(recipe.training());
  Progress progress(absl::StrCat("Training ", name), steps, run.step());
  const StopSignals signals;
  absl::Time saved = absl::Now();
  const auto advance = [&]() -> absl::Status {
    ABSL_RETURN_IF_ERROR(run.Advance(/*last=*/absl::Now() >= deadline));
    if (run.validated()) {
      progress.Note(
          absl::StrFormat("validation %.3f", run.history().back().value));
    }
    const bool stop = OnAnyRank(StopSignals::Came());
    if (stop || run.validated() || absl::Now() - saved >= checkpoint.interval) {
      ABSL_RETURN_IF_ERROR(checkpoint.Write({ToText(recipe), run.State()}));
      saved = absl::Now();
    }
    if (!stop) return absl::OkStatus();
    WaitForAllRanks();  // Or another could end the run while the leader saves.
    return absl::CancelledError(
        "it was interrupted, and the same command continues it");
  };
  while (!run.finished()) {
    if (const absl::Status status = CatchErrors(advance); !status.ok()) {
      return absl::Status(
          status.code(),
          absl::StrFormat("training %s stopped at step %d of %d: %s", name,
                          run.step(), Steps(recipe.training()),
                          status.message()));
    }
    progress.Update(run.finished() ? steps : run.step());
  }
  ABSL_RETURN_IF_ERROR(run.KeepBest());
  return run.history();
}

}  // namespace np
