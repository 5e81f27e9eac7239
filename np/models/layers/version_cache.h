#ifndef NP_MODELS_LAYERS_VERSION_CACHE_H_
#define NP_MODELS_LAYERS_VERSION_CACHE_H_

#include <cstdint>
#include <memory>
#include <mutex>

#include "np/core/parameters.h"

namespace np {

// A value that is derived from parameters, and made anew when one has changed.
template <typename Value>
class VersionCache {
 public:
  // `fill` gets a new Value to fill in.
  std::shared_ptr<const Value> Get(const NamedTensors& parameters,
                                   const auto& fill) const {
    // libtorch counts the changes to each tensor.
    int64_t version = 0;
    for (const auto& [name, tensor] : parameters) version += tensor._version();
    const std::scoped_lock lock(mutex_);
    if (version != version_) {
      const auto value = std::make_shared<Value>();
      fill(*value);
      value_ = value;
      version_ = version;
    }
    return value_;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const Value> value_;
  mutable int64_t version_ = -1;
};

}  // namespace np

#endif  // NP_MODELS_LAYERS_VERSION_CACHE_H_
