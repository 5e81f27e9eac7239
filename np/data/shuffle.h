#ifndef NP_DATA_SHUFFLE_H_
#define NP_DATA_SHUFFLE_H_

#include <cstdint>
#include <span>
#include <utility>

#include "np/core/random.h"

namespace np {

// std::shuffle differs between libraries.
inline void Shuffle(std::span<int32_t> values, Random random) {
  for (int64_t i = std::ssize(values) - 1; i > 0; --i) {
    std::swap(values[i], values[random.Integer(0, i)]);
  }
}

}  // namespace np

#endif  // NP_DATA_SHUFFLE_H_
