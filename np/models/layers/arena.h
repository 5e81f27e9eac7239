#ifndef NP_MODELS_LAYERS_ARENA_H_
#define NP_MODELS_LAYERS_ARENA_H_

#include <hwy/aligned_allocator.h>

#include <cstdint>
#include <vector>

namespace np {

// Hands out rows that never move, and takes them all back at once. Each row
// has a twin for its gradient at a fixed distance, so one table of pointers
// serves both passes. Twins cost no memory until they are touched.
class Arena {
 public:
  static constexpr int64_t kChunk = 1 << 14;
  // Not a multiple of the page size, or twins would share their cache sets.
  static constexpr int64_t kToGradient = kChunk + 9 * 16;

  // Uninitialised, and aligned and padded for the kernels.
  float* Allocate(int floats);

  // Keeps the memory for the next rows.
  void Reset();

  void ZeroGradients();

  bool empty() const { return chunks_in_use_ == 0; }

 private:
  std::vector<hwy::AlignedFreeUniquePtr<float[]>> chunks_;
  int64_t chunks_in_use_ = 0;
  int64_t used_ = kChunk;  // Of the last chunk in use.
};

}  // namespace np

#endif  // NP_MODELS_LAYERS_ARENA_H_
