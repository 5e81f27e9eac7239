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
// columns so that a product reads each panel front to back.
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
  void Pack(std::span<const Block> blocks, const float* bias, int columns);

  std::span<const int> depths() const { return depths_; }
  int columns() const { return columns_; }
  int panels() const { return Padded(columns_) / kPanelWidth; }
  int64_t panel_size() const { return panel_size_; }

  // The bias of column c. Its element k lies (k + 1) * kPanelWidth further on.
  const float* Column(int c) const {
    return data_.data() + c / kPanelWidth * panel_size_ + c % kPanelWidth;
  }

 private:
  std::vector<int> depths_;
  int columns_ = 0;
  int64_t panel_size_ = 0;
  hwy::AlignedVector<float> data_;
};

}  // namespace np

#endif  // NP_MODELS_KERNELS_PACKED_MATRIX_H_
