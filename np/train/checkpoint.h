#ifndef NP_TRAIN_CHECKPOINT_H_
#define NP_TRAIN_CHECKPOINT_H_

#include <cstdint>
#include <filesystem>
#include <optional>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "np/core/model_file.h"

namespace np {

// Where one training run keeps its state. Every error is an Unavailable.
struct Checkpoint {
  // Nothing, if there is no state to continue from.
  absl::StatusOr<std::optional<ModelFile>> Read() const;
  // On the leader alone. A failure leaves the last state as it was.
  absl::Status Write(ModelFile state) const;

  // Adds the way out to a fault of the stored state.
  absl::Status Unusable(const absl::Status& fault) const;

  // If empty, the run keeps nothing.
  std::filesystem::path path;
  absl::Duration interval = absl::Seconds(30);
  // Passes over a state that another build wrote.
  bool only_this_program = false;
};

}  // namespace np

#endif  // NP_TRAIN_CHECKPOINT_H_
