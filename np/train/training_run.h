#ifndef NP_TRAIN_TRAINING_RUN_H_
#define NP_TRAIN_TRAINING_RUN_H_

#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "np/core/parameters.h"
#include "np/train/trainer.h"

namespace np {

struct Validation {
  int64_t step = 0;
  double value = 0;
};

// A model's way through a schedule of steps and validations.
class TrainingRun {
 public:
  // All four must outlive the run.
  TrainingRun(const Recipe& recipe, const DataSet& data,
              const Objective& objective, Model& model);

  int64_t step() const { return step_; }
  bool finished() const { return step_ >= last_step_; }
  const std::vector<Validation>& history() const { return history_; }
  // Whether the latest step was validated.
  bool validated() const {
    return !history_.empty() && history_.back().step == step_;
  }

  // Takes a step, and validates it if that is due or it is to be the `last`.
  absl::Status Advance(bool last);

  // Gives the model the weights that validated best.
  absl::Status KeepBest() const;

  // All that the rest of the run depends on. Draws are keyed by the step, so
  // they need no state.
  NamedTensors State() const;
  absl::Status Restore(NamedTensors state);

 private:
  // Those of the state's tensors that the run works on in place.
  NamedTensors Live() const;
  absl::Status Validate();

  const Training& training_;
  Trainer trainer_;
  NamedTensors weights_;
  // Empty without `averaging`.
  NamedTensors average_;
  NamedTensors best_;
  std::vector<Validation> history_;
  int64_t step_ = 0;
  int64_t last_step_;
};

}  // namespace np

#endif  // NP_TRAIN_TRAINING_RUN_H_
