#ifndef NP_TESTING_MODEL_CHECKS_H_
#define NP_TESTING_MODEL_CHECKS_H_

#include <vector>

#include "np/core/data_set.h"
#include "np/core/plugins.pb.h"
#include "np/testing/conformance.h"

namespace np {

// The checks of a model on data of one shape.
std::vector<Check> ModelChecks(const ModelConfig& config, const Shape& shape,
                               at::Device device);

}  // namespace np

#endif  // NP_TESTING_MODEL_CHECKS_H_
