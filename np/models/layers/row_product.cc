#include "np/models/layers/row_product.h"

#include <ATen/Parallel.h>

#include "np/models/layers/arena.h"

namespace np {
namespace {

// Fewer multiply-adds than this are not worth waking another thread for.
constexpr int64_t kMinWorkForThread = 1 << 16;

// Threads share few rows by columns, so that each reads only its own weights.
constexpr int64_t kMinRowsForThread = 48;

}  // namespace

void RowProduct::Pack(const float* weights, const float* bias, int columns,
                      std::span<const Segment> segments) {
  weights_ = weights;
  relu_ = bias != nullptr;
  segments_.assign(segments.begin(), segments.end());
  blocks_.clear();
  for (const Segment& segment : segments) {
    blocks_.push_back(
        {weights + segment.first * columns, segment.depth, columns, 1});
  }
  matrix_.Pack(blocks_, bias, columns);
}

void RowProduct::Forward(const RowBatch& batch) const {
  const RowTable in = {batch.sources.data(), std::ssize(segments_)};
  const RowTable out = {batch.outputs.data()};
  const int64_t rows = std::ssize(batch.outputs);
  if (rows == 0) return;
  const Finish finish = relu_ ? Finish::kRelu : Finish::kStore;
  if (rows >= kMinRowsForThread * at::get_num_threads()) {
    at::parallel_for(
        0, rows, kMinRowsForThread, [&](int64_t first, int64_t end) {
          MultiplyRows(matrix_, 0, matrix_.panels(), in.From(first),
                       out.From(first), end - first, finish);
        });
    return;
  }
  const int64_t grain = 1 + kMinWorkForThread / (rows * matrix_.panel_size());
  at::parallel_for(0, matrix_.panels(), grain, [&](int64_t first, int64_t end) {
    MultiplyRows(matrix_, first, end, in, out, rows, finish);
  });
}

void RowProduct::Backward(const RowBatch& batch, float* weight_gradient,
                          float* bias_gradient) const {
  const int64_t rows = std::ssize(batch.outputs);
  if (rows == 0) return;
  const int columns = matrix_.columns();
  const RowTable gradients = {batch.outputs.data(), 1, Arena::kToGradient};
  if (relu_) {
    ReluBackward({batch.outputs.data()}, gradients, columns, rows,
                 bias_gradient);
  }
  thread_local PackedMatrix transposed;
  RowTable sources = {batch.sources.data(), std::ssize(segments_)};
  for (const Segment& segment : segments_) {
    AddOuterProducts(sources, segment.depth, gradients, columns, rows,
                     weight_gradient + segment.first * columns);
    const PackedMatrix::Block block = {weights_ + segment.first * columns,
                                       columns, 1, columns};
    transposed.Pack({&block, 1}, nullptr, segment.depth);
    MultiplyRows(transposed, 0, transposed.panels(), gradients,
                 {sources.pointers, sources.stride, Arena::kToGradient}, rows,
                 Finish::kAdd);
    ++sources.pointers;
  }
}

}  // namespace np
