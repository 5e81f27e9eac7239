#ifndef NP_TRAIN_TRAIN_H_
#define NP_TRAIN_TRAIN_H_

#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "np/core/data_set.h"
#include "np/core/model.h"
#include "np/core/objective.h"
#include "np/train/recipe.pb.h"

namespace np {

// Runs a recipe's whole schedule, and shows its progress under `name`. Calls
// `checkpoint` whenever the model validates better than ever before, and leaves
// it with those best weights. A loss that is not finite ends the run.
absl::Status Train(std::string_view name, const Recipe& recipe,
                   const DataSet& data, const Objective& objective,
                   Model& model, absl::FunctionRef<absl::Status()> checkpoint);

}  // namespace np

#endif  // NP_TRAIN_TRAIN_H_
