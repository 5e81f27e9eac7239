// Vectorised arithmetic on rows of floats that lie anywhere in memory. One row
// is one lattice cell, channels last. The instruction set is chosen at run
// time.

#ifndef NP_MODELS_KERNELS_ROWS_H_
#define NP_MODELS_KERNELS_ROWS_H_

#include <cstdint>
#include <span>

#include "np/models/kernels/packed_matrix.h"

namespace np {

// Entry (i, j) is the row pointers[i * stride + j] + offset. Rows are allocated
// to Padded() length, and kernels may read and write that padding.
struct RowTable {
  float* at(int64_t i, int j = 0) const {
    return pointers[i * stride + j] + offset;
  }
  RowTable From(int64_t i) const {
    return {pointers + i * stride, stride, offset};
  }

  float* const* pointers = nullptr;
  int64_t stride = 1;
  int64_t offset = 0;
};

// The rows [first, first + depth) of a row-major matrix.
struct Segment {
  int64_t first = 0;
  int depth = 0;
};

// Segment j of `sums` += sum over i < count of left(i, j)' right(i).
void AddOuterProducts(RowTable left, std::span<const Segment> segments,
                      RowTable right, int columns, int64_t count, float* sums);

// Zeroes gradients(i) where values(i) is not positive, then adds it to `sums`,
// which is not padded.
void ReluBackward(RowTable values, RowTable gradients, int columns,
                  int64_t count, float* sums);

// sum = sum over i of weights[i] * rows(i).
void WeightedSum(RowTable rows, std::span<const float> weights, int columns,
                 float* sum);

// rows(i) += weights[i] * row.
void AddWeighted(const float* row, std::span<const float> weights, int columns,
                 RowTable rows);

}  // namespace np

#endif  // NP_MODELS_KERNELS_ROWS_H_
