#include "np/core/errors.h"

#include <c10/util/Exception.h>

#include <exception>

#include "np/core/stop_signals.h"

namespace np {

absl::Status CatchErrors(absl::FunctionRef<absl::Status()> work) {
  try {
    return work();
  } catch (const Stopped& stop) {
    return absl::CancelledError(stop.what());
  } catch (const c10::Error& error) {
    return absl::InvalidArgumentError(error.what_without_backtrace());
  } catch (const std::exception& error) {
    return absl::InternalError(error.what());
  }
}

}  // namespace np
