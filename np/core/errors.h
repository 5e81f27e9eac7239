#ifndef NP_CORE_ERRORS_H_
#define NP_CORE_ERRORS_H_

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace np {

// Tensor code reports faults by throwing. This is the edge where they become a
// status.
absl::Status CatchErrors(absl::FunctionRef<absl::Status()> work);

}  // namespace np

#endif  // NP_CORE_ERRORS_H_
