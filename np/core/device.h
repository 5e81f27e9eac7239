// Where a model computes. Tasks and results stay in the host's memory: a model
// moves what it reads to its parameters, and distributions move their answers
// back. Only autoregression leaves its samples on a GPU until the last is
// drawn.

#ifndef NP_CORE_DEVICE_H_
#define NP_CORE_DEVICE_H_

#include <ATen/core/Tensor.h>

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "c10/core/StreamGuard.h"
#include "np/core/model.h"

namespace np {

// "cpu", "cuda" or "cuda:N", if it is present. The processes of one machine
// take its GPUs in turn, by `local_rank`, unless the name gives one. A GPU is
// set to compute in float32, and to repeat its results exactly.
absl::StatusOr<at::Device> OpenDevice(const std::string& name,
                                      int local_rank = 0);

// The CPU, for a model without parameters.
at::Device DeviceOf(const Model& model);

void MoveTo(at::Device device, Model& model);

// Waits only where the host is about to read the result.
inline at::Tensor To(at::Device device, const at::Tensor& tensor) {
  if (tensor.device() == device) return tensor;
  return tensor.to(device, /*non_blocking=*/!device.is_cpu());
}

// While it lasts, this thread's forward and backward passes queue apart from
// those of other threads, so that small models share a GPU.
class OwnQueue {
 public:
  explicit OwnQueue(at::Device device);
  ~OwnQueue();

 private:
  std::optional<c10::StreamGuard> stream_;
};

// While it lasts, a GPU's convolutions round their operands to TensorFloat-32.
class FastConvolutions {
 public:
  FastConvolutions();
  ~FastConvolutions();
};

}  // namespace np

#endif  // NP_CORE_DEVICE_H_
