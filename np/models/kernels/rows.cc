#include "np/models/kernels/rows.h"

#include <hwy/cache_control.h>

#include <algorithm>
#include <cstring>

// Highway compiles the rest of this file once for each instruction set.
// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "np/models/kernels/rows.cc"
#include <hwy/foreach_target.h>
#include "np/models/kernels/vectors-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace np::HWY_NAMESPACE {
namespace {

// Enough independent sums to hide the latency of a multiply-add.
constexpr int kLineVectors = 8;

// So many rows fit a mask, and stay in cache while their columns are visited.
constexpr int64_t kChunk = 64;

// Copies the columns [k, k + kLanes) of some rows. Bit i of masks[j] tells
// whether row i is not zero in column k + j.
HWY_INLINE void CopyStrip(RowTable rows, int64_t count, int k, float* strip,
                          uint32_t* masks) {
  auto found = hn::Zero(kBitsTag);
  auto bit = hn::Set(kBitsTag, 1);
  for (int64_t i = 0; i < count; ++i) {
    const Vector values = hn::Load(kTag, rows.at(i) + k);
    // The next strip, which the forward pass has long since left.
    hwy::Prefetch(rows.at(i) + k + kPanelWidth);
    hn::Store(values, kTag, strip + i * kLanes);
    const auto zero = hn::Eq(hn::BitCast(kBitsTag, values), hn::Zero(kBitsTag));
    found = hn::Or(found, hn::IfThenZeroElse(zero, bit));
    bit = hn::Add(bit, bit);
  }
  hn::StoreU(found, kBitsTag, masks);
}

// line += the sum of factors[i * kLanes] * row i, over the set bits i of
// `mask`.
template <int kVectors>
HWY_INLINE void AddLine(uint64_t mask, const float* factors, const float* rows,
                        int columns, float* line) {
  Vector sums[kVectors];
  NP_UNROLL for (Vector& sum : sums) sum = hn::Zero(kTag);
  for (; mask != 0; mask &= mask - 1) {
    const size_t i = hwy::Num0BitsBelowLS1Bit_Nonzero64(mask);
    const Vector factor = hn::Set(kTag, factors[i * kLanes]);
    NP_UNROLL for (int v = 0; v < kVectors; ++v) {
      sums[v] = hn::MulAdd(
          factor, hn::Load(kTag, rows + (i * kVectors + v) * kLanes), sums[v]);
    }
  }
  NP_UNROLL for (int v = 0; v < kVectors;
                 ++v, line += kLanes, columns -= kLanes) {
    if (v + 1 < kVectors || columns >= kLanes) {
      hn::StoreU(hn::Add(sums[v], hn::LoadU(kTag, line)), kTag, line);
    } else {
      hn::StoreN(hn::Add(sums[v], hn::LoadN(kTag, line, columns)), kTag, line,
                 columns);
    }
  }
}

// For at most kChunk rows, and kVectors vectors of columns from `column` on.
// Both sides are copied, since scattered rows would share their cache sets.
template <int kVectors>
HWY_NOINLINE void AddOuterChunk(RowTable left,
                                std::span<const Segment> segments,
                                RowTable right, int column, int columns,
                                int64_t count, float* sums) {
  HWY_ALIGN float rows[kChunk * kVectors * kLanes];
  for (int64_t i = 0; i < count; ++i) {
    std::memcpy(rows + i * kVectors * kLanes, right.at(i) + column,
                sizeof(Vector) * kVectors);
  }
  const int64_t half = std::min<int64_t>(count, 32);
  for (const auto [first, depth] : segments) {
    for (int k = 0; k < depth; k += kLanes) {
      HWY_ALIGN float strip[kChunk * kLanes];
      uint32_t low[kLanes];
      uint32_t high[kLanes];
      CopyStrip(left, half, k, strip, low);
      CopyStrip(left.From(half), count - half, k, strip + half * kLanes, high);
      for (int j = 0; j < std::min(kLanes, depth - k); ++j) {
        const uint64_t mask = uint64_t{high[j]} << 32 | low[j];
        if (mask == 0) continue;
        AddLine<kVectors>(mask, strip + j, rows, columns - column,
                          sums + (first + k + j) * columns + column);
      }
    }
    ++left.pointers;
  }
}

}  // namespace

// Nine in ten of a trained network's activations are zero, so this visits only
// the others.
void AddOuterProducts(RowTable left, std::span<const Segment> segments,
                      RowTable right, int columns, int64_t count, float* sums) {
  for (int64_t i = 0; i < count; i += kChunk) {
    for (int c = 0; c < columns; c += kLineVectors * kLanes) {
      WithSize<kLineVectors>(
          Vectors(columns - c), [&]<int kVectors>() HWY_ATTR {
            AddOuterChunk<kVectors>(left.From(i), segments, right.From(i), c,
                                    columns, std::min(kChunk, count - i), sums);
          });
    }
  }
}

void ReluBackward(RowTable values, RowTable gradients, int columns,
                  int64_t count, float* sums) {
  for (int c = 0; c < columns; c += kLineVectors * kLanes) {
    WithSize<kLineVectors>(Vectors(columns - c), [&]<int kVectors>() HWY_ATTR {
      Vector totals[kVectors];
      NP_UNROLL for (int v = 0; v < kVectors; ++v) {
        const int first = c + v * kLanes;
        totals[v] = hn::LoadN(kTag, sums + first, columns - first);
      }
      for (int64_t i = 0; i < count; ++i) {
        const float* value = values.at(i) + c;
        float* gradient = gradients.at(i) + c;
        NP_UNROLL for (int v = 0; v < kVectors; ++v) {
          const Vector kept = hn::IfThenElseZero(
              hn::Gt(hn::Load(kTag, value + v * kLanes), hn::Zero(kTag)),
              hn::Load(kTag, gradient + v * kLanes));
          hn::Store(kept, kTag, gradient + v * kLanes);
          totals[v] = hn::Add(totals[v], kept);
        }
      }
      NP_UNROLL for (int v = 0; v < kVectors; ++v) {
        const int first = c + v * kLanes;
        hn::StoreN(totals[v], kTag, sums + first, columns - first);
      }
    });
  }
}

void WeightedSum(RowTable rows, std::span<const float> weights, int columns,
                 float* sum) {
  for (int c = 0; c < columns; c += kLineVectors * kLanes) {
    WithSize<kLineVectors>(Vectors(columns - c), [&]<int kVectors>() HWY_ATTR {
      Vector totals[kVectors];
      NP_UNROLL for (Vector& total : totals) total = hn::Zero(kTag);
      for (size_t i = 0; i < weights.size(); ++i) {
        const float* row = rows.at(i) + c;
        NP_UNROLL for (int v = 0; v < kVectors; ++v) {
          totals[v] = hn::MulAdd(hn::Set(kTag, weights[i]),
                                 hn::Load(kTag, row + v * kLanes), totals[v]);
        }
      }
      NP_UNROLL for (int v = 0; v < kVectors; ++v) {
        hn::Store(totals[v], kTag, sum + c + v * kLanes);
      }
    });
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

HWY_EXPORT(AddOuterProducts);
HWY_EXPORT(ReluBackward);
HWY_EXPORT(WeightedSum);
HWY_EXPORT(AddWeighted);

void AddOuterProducts(RowTable left, std::span<const Segment> segments,
                      RowTable right, int columns, int64_t count, float* sums) {
  HWY_DYNAMIC_DISPATCH(AddOuterProducts)(left, segments, right, columns, count,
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
