// The checks that every plugin gets from np_plugin().

#ifndef NP_TESTING_CONFORMANCE_H_
#define NP_TESTING_CONFORMANCE_H_

#include <ATen/core/Tensor.h>

#include <functional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "np/testing/conformance.pb.h"

namespace np {

struct Check {
  absl::Status Run() const;

  std::string name;
  // Throws if the check fails.
  std::function<void()> body;
};

// Those that match the plugins of a resolved case, and their capabilities.
std::vector<Check> ChecksFor(const ConformanceCase& plugins,
                             at::Device device = at::kCPU);

}  // namespace np

#endif  // NP_TESTING_CONFORMANCE_H_
