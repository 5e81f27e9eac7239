#include "np/core/registry.h"

#include <glog/logging.h>

namespace np {

bool RegisteredOrDie(const absl::Status& status) {
  CHECK(status.ok()) << status.message();
  return true;
}

}  // namespace np
