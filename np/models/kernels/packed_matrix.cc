#include "np/models/kernels/packed_matrix.h"

#include <algorithm>
#include <cstring>

namespace np {
namespace {

// Fills one line of a panel. Whole lines get loops of a fixed length.
void PackLine(const float* from, int64_t stride, int count, float* line) {
  if (count == kPanelWidth && stride == 1) {
    std::memcpy(line, from, sizeof(float) * kPanelWidth);
  } else if (count == kPanelWidth) {
#pragma GCC unroll 16
    for (int c = 0; c < kPanelWidth; ++c) line[c] = from[c * stride];
  } else {
    for (int c = 0; c < kPanelWidth; ++c) {
      line[c] = c < count ? from[c * stride] : 0;
    }
  }
}

}  // namespace

void PackedMatrix::Pack(std::span<const Block> blocks, const float* bias,
                        int columns) {
  columns_ = columns;
  depths_.clear();
  panel_size_ = kPanelWidth;
  for (const Block& block : blocks) {
    depths_.push_back(block.depth);
    panel_size_ += block.depth * kPanelWidth;
  }
  data_.resize(panels() * panel_size_);

  float* line = data_.data();
  for (int first = 0; first < columns; first += kPanelWidth) {
    const int count = std::min(kPanelWidth, columns - first);
    PackLine(bias ? bias + first : nullptr, 1, bias ? count : 0, line);
    line += kPanelWidth;
    for (const Block& block : blocks) {
      for (int k = 0; k < block.depth; ++k, line += kPanelWidth) {
        PackLine(
            block.data + k * block.row_stride + first * block.column_stride,
            block.column_stride, count, line);
      }
    }
  }
}

}  // namespace np
