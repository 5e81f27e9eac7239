#include "np/train/train.h"

#include <cmath>
#include <limits>

#include "absl/status/status_macros.h"
#include "absl/strings/str_format.h"
#include "np/core/model_file.h"
#include "np/core/parallel.h"
#include "np/train/progress.h"
#include "np/train/trainer.h"

namespace np {

absl::Status Train(std::string_view name, const Recipe& recipe,
                   const DataSet& data, const Objective& objective,
                   Model& model, absl::FunctionRef<absl::Status()> checkpoint) {
  const int64_t steps = Steps(recipe.training());
  const int64_t interval = (steps - 1) / recipe.training().validations() + 1;
  Trainer trainer(recipe, data, objective, model);
  Progress progress(absl::StrCat("Training ", name), steps);
  double best = -std::numeric_limits<double>::infinity();
  NamedTensors best_weights;

  const auto validate = [&]() -> absl::Status {
    const double value = trainer.Validate();
    if (!std::isfinite(value)) {
      return absl::AbortedError("the validation loss is not finite");
    }
    progress.Note(absl::StrFormat("validation %.3f", value));
    if (value <= best) return absl::OkStatus();
    best = value;
    for (const auto& [key, tensor] : model.Parameters()) {
      best_weights[key] = tensor.detach().clone();
    }
    return checkpoint();
  };

  for (int64_t done = 1; done <= steps; ++done) {
    const absl::Status status = CatchErrors([&]() -> absl::Status {
      ABSL_RETURN_IF_ERROR(trainer.Step(done - 1).status());
      // Counted from the end, so that the last step is validated.
      return (steps - done) % interval == 0 ? validate() : absl::OkStatus();
    });
    if (!status.ok()) {
      return {status.code(),
              absl::StrFormat("training %s stopped at step %d of %d: %s", name,
                              done, steps, status.message())};
    }
    progress.Update(done);
  }
  return LoadWeights(best_weights, model.Parameters());
}

}  // namespace np
