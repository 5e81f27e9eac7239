#ifndef NP_MODELS_KERNELS_PACKED_MATRIX_H_
#define NP_MODELS_KERNELS_PACKED_MATRIX_H_

#include <hwy/aligned_allocator.h>

#include <cstdint>
#include <span>
#include <vector>

namespace np {

// A cache line of floats, and the widest vector.
inline constexpr int kPanelWidth = 16;

constexpr int Padded(int floats) {
  return (floats + kPanelWidth - 1) / kPanelWidth * kPanelWidth;
}

// A stack of blocks under a row of biases, cut into panels of kPanelWidth
// columns so that a product reads each panel front to back. A line of a panel
// holds one row in float32, or two rows in bfloat16, interleaved. The biases
// are always float32.
class PackedMatrix {
 public:
  // Element (k, c) is data[k * row_stride + c * column_stride].
  struct Block {
    const float* data;
    int depth;
    int64_t row_stride;
    int64_t column_stride;
  };

  // A null bias is zero. Reuses the memory of the last call.
  void Pack(std::span<const Block> blocks, const float* bias, int columns,
            bool bfloat16);

  bool bfloat16() const { return bfloat16_; }
  int columns() const { return columns_; }
  // The lines of each block, and of all of them.
  std::span<const int> lengths() const { return lengths_; }
  int64_t total_length() const { return total_length_; }

  // The bias of column c. Its line k lies (k + 1) * kPanelWidth further on.
  const float* Column(unsigned c) const {
    return data_.data() + (c - c % kPanelWidth) * (total_length_ + 1) +
           c % kPanelWidth;
  }

 private:
  bool bfloat16_ = false;
  int columns_ = 0;
  std::vector<int> lengths_;
  int64_t total_length_ = 0;
  hwy::AlignedVector<float> data_;
};

}  // namespace np

#endif  // NP_MODELS_KERNELS_PACKED_MATRIX_H_
