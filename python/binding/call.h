// The edge between Python and ardnp: its lock, signals, threads and errors.

#ifndef PYTHON_BINDING_CALL_H_
#define PYTHON_BINDING_CALL_H_

#include <type_traits>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace np {

// Runs `work` without the GIL, on so many threads if above 0, and whatever
// modes the caller has set in torch. Raises its failure as a Python exception.
// Ctrl-C stops it, and then takes its usual course.
void Call(int threads, absl::FunctionRef<absl::Status()> work);

// The same for work that returns a StatusOr.
template <typename Work>
auto ValueOf(int threads, const Work& work) {
  std::invoke_result_t<Work> result;
  Call(threads, [&] { return (result = work()).status(); });
  return *std::move(result);
}

}  // namespace np

#endif  // PYTHON_BINDING_CALL_H_
