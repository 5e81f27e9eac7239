#include "np/train/train.h"

#include <c10/core/GradMode.h>

#include <cmath>
#include <limits>

#include "absl/status/status_macros.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "np/core/model_file.h"
#include "np/core/parallel.h"
#include "np/train/progress.h"
#include "np/train/trainer.h"

namespace np {
namespace {

NamedTensors Copy(NamedTensors tensors) {
  for (auto& [name, tensor] : tensors) tensor = tensor.detach().clone();
  return tensors;
}

void MoveTowards(const NamedTensors& weights, double share,
                 const NamedTensors& average) {
  const c10::NoGradGuard no_gradients;
  for (const auto& [name, mean] : average) mean.lerp_(weights.at(name), share);
}

}  // namespace

absl::StatusOr<std::vector<Validation>> Train(
    std::string_view name, const Recipe& recipe, const DataSet& data,
    const Objective& objective, Model& model,
    absl::FunctionRef<absl::Status()> checkpoint, absl::Time deadline) {
  const Training& training = recipe.training();
  const int64_t steps = Steps(training);
  const int64_t interval = (steps - 1) / training.validations() + 1;
  int64_t last_step = LastStep(training);
  Trainer trainer(recipe, data, objective, model);
  Progress progress(absl::StrCat("Training ", name), last_step);
  const NamedTensors weights = model.Parameters();
  const NamedTensors average =
      training.averaging() > 0 ? Copy(weights) : NamedTensors();
  std::vector<Validation> history;
  double best = -std::numeric_limits<double>::infinity();
  NamedTensors best_weights;
  int since_best = 0;

  const auto validate = [&](int64_t step) -> absl::Status {
    const double value = trainer.Validate();
    if (!std::isfinite(value)) {
      return absl::AbortedError("the validation loss is not finite");
    }
    history.push_back({step, value});
    progress.Note(absl::StrFormat("validation %.3f", value));
    if (value <= best) {
      if (++since_best == training.patience()) last_step = step;
      return absl::OkStatus();
    }
    best = value;
    since_best = 0;
    best_weights = Copy(weights);
    return checkpoint();
  };

  for (int64_t done = 1; done <= last_step; ++done) {
    const absl::Status status = CatchErrors([&]() -> absl::Status {
      ABSL_RETURN_IF_ERROR(trainer.Step(done - 1).status());
      MoveTowards(weights, 1 / (1 + training.averaging() * (done - 1)),
                  average);
      if (absl::Now() >= deadline) last_step = done;
      // Counted from the end of the schedule, so that all intervals but the
      // first are whole.
      if (done < last_step && (steps - done) % interval != 0) {
        return absl::OkStatus();
      }
      if (average.empty()) return validate(done);
      const NamedTensors latest = Copy(weights);
      ABSL_RETURN_IF_ERROR(LoadWeights(average, weights));
      ABSL_RETURN_IF_ERROR(validate(done));
      return LoadWeights(latest, weights);
    });
    if (!status.ok()) {
      return absl::Status(
          status.code(),
          absl::StrFormat("training %s stopped at step %d of %d: %s", name,
                          done, steps, status.message()));
    }
    progress.Update(done < last_step ? done : LastStep(training));
  }
  ABSL_RETURN_IF_ERROR(LoadWeights(best_weights, weights));
  return history;
}

}  // namespace np
