#ifndef NP_CORE_PARALLEL_H_
#define NP_CORE_PARALLEL_H_

#include <cstdint>

#include "absl/functional/function_ref.h"

namespace np {

// Runs work(0), ..., work(count - 1) without gradients, each on whichever of
// libtorch's threads is free. Inside them, further parallel work stays on its
// thread. Throws the first exception that any of them throws.
void ParallelEach(int64_t count, absl::FunctionRef<void(int64_t)> work);

}  // namespace np

#endif  // NP_CORE_PARALLEL_H_
