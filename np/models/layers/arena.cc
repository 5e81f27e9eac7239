#include "np/models/layers/arena.h"

#include <glog/logging.h>

#include <algorithm>
#include <new>

#include "np/models/kernels/packed_matrix.h"

namespace np {

float* Arena::Allocate(int floats) {
  const int size = Padded(floats);
  if (used_ + size > kChunk) {
    CHECK_LE(size, kChunk);
    if (chunks_in_use_ == std::ssize(chunks_)) {
      auto chunk = hwy::AllocateAligned<float>(kToGradient + kChunk);
      if (!chunk) throw std::bad_alloc();
      chunks_.push_back(std::move(chunk));
    }
    ++chunks_in_use_;
    used_ = 0;
  }
  used_ += size;
  return chunks_[chunks_in_use_ - 1].get() + used_ - size;
}

void Arena::Reset() {
  chunks_in_use_ = 0;
  used_ = kChunk;
}

void Arena::ZeroGradients() {
  for (int64_t i = 0; i < chunks_in_use_; ++i) {
    std::fill_n(chunks_[i].get() + kToGradient,
                i + 1 < chunks_in_use_ ? kChunk : used_, 0.0F);
  }
}

}  // namespace np
