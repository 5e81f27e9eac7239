#include "np/core/parallel.h"

#include <ATen/Parallel.h>
#include <c10/core/GradMode.h>

#include <atomic>

namespace np {

void ParallelEach(int64_t count, absl::FunctionRef<void(int64_t)> work) {
  const c10::NoGradGuard no_gradients;
  // Alone, the work may still use all threads itself.
  if (count == 1) return work(0);
  std::atomic<int64_t> next = 0;
  at::parallel_for(0, count, 1, [&](int64_t /*begin*/, int64_t /*end*/) {
    const c10::NoGradGuard none_on_this_thread;
    for (int64_t i = next++; i < count; i = next++) work(i);
  });
}

}  // namespace np
