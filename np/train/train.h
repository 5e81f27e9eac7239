#ifndef NP_TRAIN_TRAIN_H_
#define NP_TRAIN_TRAIN_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "np/core/data_set.h"
#include "np/core/model.h"
#include "np/core/objective.h"
#include "np/train/recipe.pb.h"

namespace np {

struct Validation {
  int64_t step = 0;
  double value = 0;
};

// Runs a recipe's schedule, and shows its progress under `name`. Calls
// `checkpoint` whenever the model validates better than ever before, and leaves
// it with those best weights. A loss that is not finite fails the run. Its last
// step is always validated, and with that as `last_step`, the recipe repeats a
// run that the deadline ended.
absl::StatusOr<std::vector<Validation>> Train(
    std::string_view name, const Recipe& recipe, const DataSet& data,
    const Objective& objective, Model& model,
    absl::FunctionRef<absl::Status()> checkpoint,
    absl::Time deadline = absl::InfiniteFuture());

}  // namespace np

#endif  // NP_TRAIN_TRAIN_H_
