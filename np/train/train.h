#ifndef NP_TRAIN_TRAIN_H_
#define NP_TRAIN_TRAIN_H_

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "np/core/data_set.h"
#include "np/core/model.h"
#include "np/core/objective.h"
#include "np/train/checkpoint.h"
#include "np/train/recipe.pb.h"
#include "np/train/training_run.h"

namespace np {

// Runs a recipe's schedule, shows its progress under `name`, and leaves the
// model with the weights that validated best. A loss that is not finite fails
// the run. Its last step is always validated, and with that as `last_step`, the
// recipe repeats a run that the deadline ended.
//
// It continues from the checkpoint, and renews that at each validation and
// interval. After Ctrl-C or SIGTERM it renews it too, and returns Cancelled.
absl::StatusOr<std::vector<Validation>> Train(
    std::string_view name, const Recipe& recipe, const DataSet& data,
    const Objective& objective, Model& model, const Checkpoint& checkpoint = {},
    absl::Time deadline = absl::InfiniteFuture());

}  // namespace np

#endif  // NP_TRAIN_TRAIN_H_
