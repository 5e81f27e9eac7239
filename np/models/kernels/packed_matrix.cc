#include "np/models/kernels/packed_matrix.h"

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace np {
namespace {

// Fills one line of a panel.
void PackLine(const float* from, int64_t stride, int count, float* line) {
  if (count == kPanelWidth && stride == 1) {
    std::memcpy(line, from, sizeof(float) * kPanelWidth);
  } else {
    for (int c = 0; c < kPanelWidth; ++c) {
      line[c] = c < count ? from[c * stride] : 0;
    }
  }
}

// Fills four whole lines from a block whose rows are adjacent in memory, by
// transposing squares of four. Each backward pass does this to every weight.
void PackFourLines(const float* from, int64_t stride, float* lines) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::Full128<float> tag;
  for (int c = 0; c < kPanelWidth; c += 4) {
    float square[16];
    const auto column = [&](int i) {
      return hn::LoadU(tag, from + (c + i) * stride);
    };
    hn::StoreInterleaved4(column(0), column(1), column(2), column(3), tag,
                          square);
    for (int k = 0; k < 4; ++k) {
      hn::Store(hn::LoadU(tag, square + 4 * k), tag,
                lines + k * kPanelWidth + c);
    }
  }
}

// Fills one line from two rows, or from a last one and zeros.
void PackPairs(const float* from, const PackedMatrix::Block& block, int rows,
               int count, float* line) {
  std::array<hwy::bfloat16_t, 2 * kPanelWidth> pairs = {};
  for (int r = 0; r < std::min(rows, 2); ++r) {
    for (int c = 0; c < count; ++c) {
      pairs[2 * c + r] = hwy::BF16FromF32(
          from[r * block.row_stride + c * block.column_stride]);
    }
  }
  std::memcpy(line, pairs.data(), sizeof(pairs));
}

}  // namespace

void PackedMatrix::Pack(std::span<const Block> blocks, const float* bias,
                        int columns, bool bfloat16) {
  const int rows_in_line = bfloat16 ? 2 : 1;
  bfloat16_ = bfloat16;
  columns_ = columns;
  lengths_.clear();
  total_length_ = 0;
  for (const Block& block : blocks) {
    total_length_ +=
        lengths_.emplace_back(hwy::DivCeil(block.depth, rows_in_line));
  }
  // It never shrinks, since growing again would write zeros.
  data_.resize(
      std::max<size_t>(data_.size(), Padded(columns) * (total_length_ + 1)));

  float* line = data_.data();
  for (int first = 0; first < columns; first += kPanelWidth) {
    const int count = std::min(kPanelWidth, columns - first);
    PackLine(bias ? bias + first : nullptr, 1, bias ? count : 0, line);
    line += kPanelWidth;
    for (const Block& block : blocks) {
      for (int k = 0; k < block.depth; k += rows_in_line, line += kPanelWidth) {
        const float* from =
            block.data + k * block.row_stride + first * block.column_stride;
        if (bfloat16) {
          PackPairs(from, block, block.depth - k, count, line);
        } else if (block.row_stride == 1 && count == kPanelWidth &&
                   k + 4 <= block.depth) {
          PackFourLines(from, block.column_stride, line);
          k += 3;
          line += 3 * kPanelWidth;
        } else {
          PackLine(from, block.column_stride, count, line);
        }
      }
    }
  }
}

}  // namespace np
