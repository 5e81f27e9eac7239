#include "python/binding/call.h"

#include <ATen/Parallel.h>
#include <c10/core/DefaultDtype.h>
#include <c10/core/InferenceMode.h>
#include <c10/core/impl/LocalDispatchKeySet.h>
#include <c10/util/typeid.h>
#include <nanobind/nanobind.h>

#include <cerrno>
#include <cstring>
#include <string>

#include "absl/cleanup/cleanup.h"
#include "np/core/errors.h"
#include "np/core/stop_signals.h"
#include "np/eval/eval_options.h"

namespace np {
namespace {

namespace nb = nanobind;

PyObject* ExceptionFor(const absl::Status& status) {
  switch (status.code()) {
    case absl::StatusCode::kCancelled:
      return PyExc_KeyboardInterrupt;
    case absl::StatusCode::kNotFound:
      return status.message().contains(std::strerror(ENOENT))
                 ? PyExc_FileNotFoundError
                 : PyExc_ValueError;
    case absl::StatusCode::kPermissionDenied:
      return PyExc_PermissionError;
    case absl::StatusCode::kResourceExhausted:
    case absl::StatusCode::kUnavailable:
      return PyExc_OSError;
    case absl::StatusCode::kAborted:
    case absl::StatusCode::kInternal:
    case absl::StatusCode::kUnknown:
      return PyExc_RuntimeError;
    default:
      return PyExc_ValueError;
  }
}

// An imported torch shares these settings with us.
absl::Status WithOwnSettings(int threads,
                             absl::FunctionRef<absl::Status()> work) {
  const c10::InferenceMode with_gradients(false);
  const c10::impl::ExcludeDispatchKeyGuard no_autocast(
      c10::autocast_dispatch_keyset);
  const caffe2::TypeMeta their_type = c10::get_default_dtype();
  const caffe2::TypeMeta our_type = caffe2::TypeMeta::Make<float>();
  const int their_threads = at::get_num_threads();
  const absl::Cleanup restore = [&] {
    if (their_type != our_type) c10::set_default_dtype(their_type);
    if (threads > 0) at::set_num_threads(their_threads);
  };
  if (their_type != our_type) c10::set_default_dtype(our_type);
  if (threads > 0) at::set_num_threads(threads);
  return CatchErrors(work);
}

}  // namespace

void Call(int threads, absl::FunctionRef<absl::Status()> work) {
  if (threads < 0 || threads > kMaxThreads) {
    throw nb::value_error(
        ("threads must be from 0 to " + std::to_string(kMaxThreads)).c_str());
  }
  absl::Status status;
  {
    const nb::gil_scoped_release unlocked;
    const StopSignals signals;
    status = WithOwnSettings(threads, work);
    StopSignals::PassOn();
  }
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
  if (status.ok()) return;
  PyErr_Format(ExceptionFor(status), "%s",
               std::string(status.message()).c_str());
  throw nb::python_error();
}

}  // namespace np
