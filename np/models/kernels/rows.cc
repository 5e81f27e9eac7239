#include "np/models/kernels/rows.h"

#include <algorithm>

// Highway compiles the rest of this file once for each instruction set.
// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "np/models/kernels/rows.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

// Tiles stay in registers only if their loops are unrolled.
#define NP_UNROLL _Pragma("GCC unroll 8")

HWY_BEFORE_NAMESPACE();
namespace np::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, kPanelWidth> kTag;
using Vector = hn::Vec<decltype(kTag)>;
constexpr int kLanes = hn::MaxLanes(kTag);

// A tile of sums fills three quarters of the vector registers.
constexpr int kTileRows = 6;
constexpr int kTileVectors = HWY_REGISTERS / 8;
constexpr int kTileColumns = kTileVectors * kLanes;

// So many rows stay in cache while the tiles pass over them.
constexpr int64_t kChunk = 96;

// Calls Tile::Run<rows, vectors>, with both sizes known at compile time.
template <typename Tile, int kRows = kTileRows, int kVectors = kTileVectors,
          typename... Args>
HWY_INLINE void RunTile(int rows, int vectors, const Args&... args) {
  if constexpr (kRows > 1) {
    if (rows < kRows) {
      return RunTile<Tile, kRows - 1, kVectors>(rows, vectors, args...);
    }
  }
  if constexpr (kVectors > 1) {
    if (vectors < kVectors) {
      return RunTile<Tile, kRows, kVectors - 1>(rows, vectors, args...);
    }
  }
  Tile::template Run<kRows, kVectors>(args...);
}

// The rows of the next tile. Seven or eight are halved, since a tile of one or
// two rows waits on the latency of its multiply-adds.
int NextRows(int64_t left) {
  return left == 7 || left == 8 ? 4 : std::min<int64_t>(left, kTileRows);
}

int Vectors(int columns) { return (columns + kLanes - 1) / kLanes; }

template <int kRows, int kVectors>
struct Sums {
  // sums[r][v] += left(r) * right(v).
  template <typename Left, typename Right>
  HWY_INLINE void AddOuter(const Left& left, const Right& right) {
    Vector factors[kVectors];
    NP_UNROLL for (int v = 0; v < kVectors; ++v) {
      factors[v] = hn::Load(kTag, right(v));
    }
    NP_UNROLL for (int r = 0; r < kRows; ++r) {
      const Vector factor = hn::Set(kTag, left(r));
      NP_UNROLL for (int v = 0; v < kVectors; ++v) {
        at[r][v] = hn::MulAdd(factor, factors[v], at[r][v]);
      }
    }
  }

  template <typename Visit>
  HWY_INLINE void ForEach(const Visit& visit) {
    NP_UNROLL for (int r = 0; r < kRows; ++r) {
      NP_UNROLL for (int v = 0; v < kVectors; ++v) visit(r, v, at[r][v]);
    }
  }

  Vector at[kRows][kVectors];
};

struct ProductTile {
  template <int kRows, int kVectors>
  static HWY_NOINLINE void Run(const PackedMatrix& matrix, int column,
                               RowTable in, RowTable out, Finish finish) {
    const float* line = matrix.Column(column);
    const int64_t panel_size = matrix.panel_size();
    const auto weights = [&](int v) {
      return line + v * kLanes / kPanelWidth * panel_size +
             v * kLanes % kPanelWidth;
    };
    Sums<kRows, kVectors> sums;
    sums.ForEach([&](int, int v, Vector& sum)
                     HWY_ATTR { sum = hn::Load(kTag, weights(v)); });
    int block = 0;
    for (const int64_t depth : matrix.depths()) {
      const float* rows[kRows];
      NP_UNROLL for (int r = 0; r < kRows; ++r) rows[r] = in.at(r, block);
#pragma GCC unroll 2
      for (int64_t k = 0; k < depth; ++k) {
        line += kPanelWidth;
        sums.AddOuter([&](int r) { return rows[r][k]; }, weights);
      }
      ++block;
    }
    // One row after another, so that kAdd may name a row twice.
    sums.ForEach([&](int r, int v, Vector sum) HWY_ATTR {
      float* to = out.at(r) + column + v * kLanes;
      if (finish == Finish::kAdd) sum = hn::Add(sum, hn::Load(kTag, to));
      // Unlike Max, this keeps a NaN on every processor.
      if (finish == Finish::kRelu)
        sum = hn::IfThenZeroElse(hn::Lt(sum, hn::Zero(kTag)), sum);
      hn::Store(sum, kTag, to);
    });
  }
};

struct OuterTile {
  template <int kRows, int kVectors>
  static HWY_NOINLINE void Run(RowTable left, RowTable right, int64_t count,
                               float* to, int stride, int columns) {
    Sums<kRows, kVectors> sums;
    sums.ForEach([](int, int, Vector& sum) HWY_ATTR { sum = hn::Zero(kTag); });
    for (int64_t i = 0; i < count; ++i) {
      const float* a = left.at(i);
      const float* b = right.at(i);
      sums.AddOuter([&](int r) { return a[r]; },
                    [&](int v) { return b + v * kLanes; });
    }
    sums.ForEach([&](int r, int v, Vector sum) HWY_ATTR {
      float* at = to + r * stride + v * kLanes;
      const int lanes = columns - v * kLanes;
      if (lanes >= kLanes) {
        hn::StoreU(hn::Add(sum, hn::LoadU(kTag, at)), kTag, at);
      } else {
        hn::StoreN(hn::Add(sum, hn::LoadN(kTag, at, lanes)), kTag, at, lanes);
      }
    });
  }
};

}  // namespace

void MultiplyRows(const PackedMatrix& matrix, int first_panel, int end_panel,
                  RowTable in, RowTable out, int64_t count, Finish finish) {
  const int end_column = std::min(matrix.columns(), end_panel * kPanelWidth);
  for (int64_t first = 0; first < count; first += kChunk) {
    const int64_t end = std::min(first + kChunk, count);
    for (int c = first_panel * kPanelWidth; c < end_column; c += kTileColumns) {
      for (int64_t i = first; i < end; i += NextRows(end - i)) {
        RunTile<ProductTile>(NextRows(end - i), Vectors(end_column - c), matrix,
                             c, in.From(i), out.From(i), finish);
      }
    }
  }
}

void AddOuterProducts(RowTable left, int depth, RowTable right, int columns,
                      int64_t count, float* sums) {
  for (int64_t first = 0; first < count; first += kChunk) {
    for (int c = 0; c < columns; c += kTileColumns) {
      for (int k = 0; k < depth; k += NextRows(depth - k)) {
        RowTable a = left.From(first);
        RowTable b = right.From(first);
        a.offset += k;
        b.offset += c;
        RunTile<OuterTile>(NextRows(depth - k), Vectors(columns - c), a, b,
                           std::min(kChunk, count - first),
                           sums + k * columns + c, columns, columns - c);
      }
    }
  }
}

void ReluBackward(RowTable values, RowTable gradients, int columns,
                  int64_t count, float* sums) {
  for (int64_t first = 0; first < count; first += kChunk) {
    const int64_t end = std::min(first + kChunk, count);
    for (int c = 0; c < columns; c += kLanes) {
      Vector sum = hn::LoadN(kTag, sums + c, columns - c);
      for (int64_t i = first; i < end; ++i) {
        const Vector gradient = hn::IfThenElseZero(
            hn::Gt(hn::Load(kTag, values.at(i) + c), hn::Zero(kTag)),
            hn::Load(kTag, gradients.at(i) + c));
        hn::Store(gradient, kTag, gradients.at(i) + c);
        sum = hn::Add(sum, gradient);
      }
      hn::StoreN(sum, kTag, sums + c, columns - c);
    }
  }
}

void WeightedSum(RowTable rows, std::span<const float> weights, int columns,
                 float* sum) {
  for (int c = 0; c < columns; c += kLanes) {
    Vector total = hn::Zero(kTag);
    for (size_t i = 0; i < weights.size(); ++i) {
      total = hn::MulAdd(hn::Set(kTag, weights[i]),
                         hn::Load(kTag, rows.at(i) + c), total);
    }
    hn::Store(total, kTag, sum + c);
  }
}

void AddWeighted(const float* row, std::span<const float> weights, int columns,
                 RowTable rows) {
  for (size_t i = 0; i < weights.size(); ++i) {
    float* to = rows.at(i);
    const Vector weight = hn::Set(kTag, weights[i]);
    for (int c = 0; c < columns; c += kLanes) {
      hn::Store(
          hn::MulAdd(weight, hn::Load(kTag, row + c), hn::Load(kTag, to + c)),
          kTag, to + c);
    }
  }
}

}  // namespace np::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace np {

HWY_EXPORT(MultiplyRows);
HWY_EXPORT(AddOuterProducts);
HWY_EXPORT(ReluBackward);
HWY_EXPORT(WeightedSum);
HWY_EXPORT(AddWeighted);

void MultiplyRows(const PackedMatrix& matrix, int first_panel, int end_panel,
                  RowTable in, RowTable out, int64_t count, Finish finish) {
  HWY_DYNAMIC_DISPATCH(MultiplyRows)(matrix, first_panel, end_panel, in, out,
                                     count, finish);
}

void AddOuterProducts(RowTable left, int depth, RowTable right, int columns,
                      int64_t count, float* sums) {
  HWY_DYNAMIC_DISPATCH(AddOuterProducts)(left, depth, right, columns, count,
                                         sums);
}

void ReluBackward(RowTable values, RowTable gradients, int columns,
                  int64_t count, float* sums) {
  HWY_DYNAMIC_DISPATCH(ReluBackward)(values, gradients, columns, count, sums);
}

void WeightedSum(RowTable rows, std::span<const float> weights, int columns,
                 float* sum) {
  HWY_DYNAMIC_DISPATCH(WeightedSum)(rows, weights, columns, sum);
}

void AddWeighted(const float* row, std::span<const float> weights, int columns,
                 RowTable rows) {
  HWY_DYNAMIC_DISPATCH(AddWeighted)(row, weights, columns, rows);
}

}  // namespace np
#endif  // HWY_ONCE
