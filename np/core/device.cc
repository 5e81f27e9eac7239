#include "np/core/device.h"

#include <ATen/Context.h>
#include <ATen/ops/linalg_cholesky_ex.h>
#include <ATen/ops/ones.h>
#include <c10/core/AutogradState.h>
#include <c10/core/impl/VirtualGuardImpl.h>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace np {

absl::StatusOr<at::Device> OpenDevice(const std::string& name, int local_rank) {
  if (name == "cpu") return at::Device(at::kCPU);
  size_t index = 0;
  if (name != "cuda" && !(name.starts_with("cuda:") &&
                          absl::SimpleAtoi(name.substr(5), &index))) {
    return absl::InvalidArgumentError(absl::StrCat(
        "there is no device \"", name, "\". Valid names: cpu, cuda, cuda:N"));
  }
  if (!at::detail::getCUDAHooks().isBuilt()) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the device ", name, " needs a build against a CUDA libtorch"));
  }
  const size_t count = at::getNumGPUs();
  if (name == "cuda" && count > 0) index = local_rank % count;
  if (index >= count) {
    return absl::NotFoundError(absl::StrCat(
        "the device ", name, " is absent: CUDA finds ", count, " GPUs"));
  }
  at::globalContext().lazyInitDevice(at::kCUDA);
  at::globalContext().setAllowTF32CuDNN(false);
  at::globalContext().setDeterministicCuDNN(true);
  const at::Device device(at::kCUDA, index);
  // libtorch loads its solvers at their first use, which fails if two threads
  // get there at once.
  at::linalg_cholesky_ex(at::ones({1, 1}, at::device(device)));
  return device;
}

at::Device DeviceOf(const Model& model) {
  const NamedTensors parameters = model.Parameters();
  return parameters.empty() ? at::kCPU : parameters.begin()->second.device();
}

void MoveTo(at::Device device, Model& model) {
  for (const auto& [name, parameter] : model.Parameters()) {
    if (parameter.device() == device) continue;
    parameter.set_data(parameter.detach().to(device));
  }
}

OwnQueue::OwnQueue(at::Device device) {
  if (!device.is_cpu()) {
    stream_.emplace(
        c10::impl::VirtualGuardImpl(device.type()).getNewStream(device));
  }
  // Otherwise one thread would launch the backward passes of all.
  c10::AutogradState::get_tls_state().set_multithreading_enabled(false);
}

OwnQueue::~OwnQueue() {
  c10::AutogradState::get_tls_state().set_multithreading_enabled(true);
}

FastConvolutions::FastConvolutions() {
  at::globalContext().setAllowTF32CuDNN(true);
}

FastConvolutions::~FastConvolutions() {
  at::globalContext().setAllowTF32CuDNN(false);
}

}  // namespace np
