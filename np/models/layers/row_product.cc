#include "np/models/layers/row_product.h"

#include <ATen/Parallel.h>

#include <algorithm>

#include "np/models/layers/arena.h"

namespace np {
namespace {

// Fewer multiply-adds than this are not worth waking another thread for.
constexpr int64_t kMinWorkForThread = 1 << 18;

// Threads share few rows by columns, so that each reads only its own weights.
constexpr int64_t kMinRowsForThread = 12;

}  // namespace

void CopyToRows(const float* dense, int columns, std::span<float* const> rows,
                int64_t offset) {
  for (size_t i = 0; i < rows.size(); ++i) {
    std::copy_n(dense + i * columns, columns, rows[i] + offset);
  }
}

void CopyFromRows(std::span<float* const> rows, int columns, float* dense,
                  int64_t offset) {
  for (const float* row : rows) {
    dense = std::copy_n(row + offset, columns, dense);
  }
}

void RowProduct::Pack(const float* weights, const float* bias, int columns,
                      std::span<const Segment> segments, Finish finish,
                      bool bfloat16) {
  weights_ = weights;
  finish_ = finish;
  segments_.assign_range(segments);
  blocks_.clear();
  for (const Segment& segment : segments) {
    blocks_.push_back(
        {weights + segment.first * columns, segment.depth, columns, 1});
  }
  matrix_.Pack(blocks_, bias, columns, bfloat16);
}

void RowProduct::Forward(const RowBatch& batch) const {
  const RowTable in = {batch.sources.data(), std::ssize(segments_)};
  const RowTable out = {batch.outputs.data()};
  const int64_t rows = std::ssize(batch.outputs);
  if (rows == 0) return;
  // So many output numbers are worth a thread.
  const int64_t outputs = kMinWorkForThread / matrix_.total_length();
  if (rows >= kMinRowsForThread * at::get_num_threads()) {
    at::parallel_for(0, rows, outputs / matrix_.columns(),
                     [&](int64_t first, int64_t end) {
                       MultiplyRows({&matrix_, 1}, {}, in.From(first),
                                    out.From(first), end - first, finish_);
                     });
    return;
  }
  at::parallel_for(0, Padded(matrix_.columns()) / kPanelWidth,
                   outputs / (rows * kPanelWidth), [&](int first, int end) {
                     MultiplyRows({&matrix_, 1},
                                  {first * kPanelWidth, end * kPanelWidth}, in,
                                  out, rows, finish_);
                   });
}

void RowProduct::Backward(const RowBatch& batch, float* weight_gradient,
                          float* bias_gradient) const {
  const int64_t rows = std::ssize(batch.outputs);
  if (rows == 0) return;
  const int columns = matrix_.columns();
  const int64_t count = std::ssize(segments_);
  const RowTable gradients = {batch.outputs.data(), 1, Arena::kToGradient};
  if (finish_ == Finish::kRelu) {
    ReluBackward({batch.outputs.data()}, gradients, columns, rows,
                 bias_gradient);
  }
  thread_local std::vector<PackedMatrix> transposed;
  if (std::ssize(transposed) < count) transposed.resize(count);
  for (int64_t s = 0; s < count; ++s) {
    const auto [first, depth] = segments_[s];
    const PackedMatrix::Block block = {weights_ + first * columns, columns, 1,
                                       columns};
    transposed[s].Pack({&block, 1}, nullptr, depth, matrix_.bfloat16());
  }
  AddOuterProducts({batch.sources.data(), count}, segments_, gradients, columns,
                   rows, weight_gradient);
  MultiplyRows(std::span(transposed).first(count), {}, gradients,
               {batch.sources.data(), count, Arena::kToGradient}, rows,
               Finish::kAdd);
}

}  // namespace np
