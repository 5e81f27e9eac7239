// Single models, for programs that go on to use them.

#ifndef NP_FIT_ONE_MODEL_H_
#define NP_FIT_ONE_MODEL_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "np/eval/config_file.h"
#include "np/eval/eval_options.h"
#include "np/fit/fitted_model.h"

namespace np {

// Completes the recipe as eval would for this deployment, or if that is empty,
// for DefaultDeployment(). Nothing is stored.
absl::StatusOr<FittedModel> TrainOneModel(const Recipe& recipe,
                                          DeploymentConfig deployment,
                                          const std::string& device_name);

// The model of a config's experiment, as eval has stored it or as it is
// shipped.
absl::StatusOr<FittedModel> FindStoredModel(const ConfigFile& file,
                                            std::string_view experiment,
                                            const EvalOptions& options);

}  // namespace np

#endif  // NP_FIT_ONE_MODEL_H_
