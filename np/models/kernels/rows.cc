#include "np/models/kernels/rows.h"

#include <algorithm>
#include <cstring>
#include <vector>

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
constexpr hn::RebindToUnsigned<decltype(kTag)> kBitsTag;
using Vector = hn::Vec<decltype(kTag)>;
constexpr int kLanes = hn::MaxLanes(kTag);

// A product's tile of sums fills three quarters of the vector registers.
constexpr int kTileRows = 6;
constexpr int kTileVectors = HWY_REGISTERS / 8;

// Enough independent sums to hide the latency of a multiply-add.
constexpr int kLineVectors = 8;

// So many rows fit a mask, and stay in cache while their columns are visited.
constexpr int64_t kChunk = 64;

// Calls visit.operator()<min(size, kMax)>(), to fix a size at compile time.
template <int kMax, typename Visit>
HWY_INLINE void WithSize(int64_t size, const Visit& visit) {
  if constexpr (kMax > 1) {
    if (size < kMax) return WithSize<kMax - 1>(size, visit);
  }
  visit.template operator()<kMax>();
}

int Vectors(int columns) { return (columns + kLanes - 1) / kLanes; }

// The two precisions. A product reads 32-bit words, each of which holds one
// float32 or two bfloat16.
struct Float32 {
  static constexpr auto kWordTag = kBitsTag;

  // The words of kLanes floats.
  static HWY_INLINE auto Words(const float* floats) {
    return hn::BitCast(kWordTag, hn::Load(kTag, floats));
  }
  static HWY_INLINE Vector MulAdd(Vector a, Vector b, Vector sum) {
    return hn::MulAdd(a, b, sum);
  }
};

struct Bfloat16 {
  static constexpr hn::Half<decltype(kBitsTag)> kWordTag = {};

  static HWY_INLINE auto Words(const float* floats) {
    const hn::Rebind<hwy::bfloat16_t, decltype(kTag)> narrow;
    return hn::BitCast(kWordTag, hn::DemoteTo(narrow, hn::Load(kTag, floats)));
  }
  // One instruction where the processor has it, and emulated elsewhere.
  static HWY_INLINE Vector MulAdd(Vector a, Vector b, Vector sum) {
    const hn::Repartition<hwy::bfloat16_t, decltype(kTag)> pairs;
    Vector rest = hn::Zero(kTag);
    sum = hn::ReorderWidenMulAccumulate(kTag, hn::BitCast(pairs, a),
                                        hn::BitCast(pairs, b), sum, rest);
    return hn::RearrangeToOddPlusEven(sum, rest);
  }
};

// The left rows of one tile, joined, and the places where any of them is not
// zero. After a trained ReLU that is about a quarter, and the product skips the
// rest.
struct Gathered {
  int64_t stride = 0;
  hwy::AlignedVector<uint32_t> words;
  std::vector<uint32_t> live;
  int64_t live_count = 0;
};

template <typename Format, int kRows>
HWY_NOINLINE void Gather(std::span<const int> lengths, RowTable in,
                         Gathered& left) {
  constexpr auto kWordTag = Format::kWordTag;
  constexpr int kStep = hn::MaxLanes(kWordTag);
  const int64_t stride = left.stride;
  uint32_t* const words = left.words.data();
  uint32_t* live = left.live.data();
  int first = 0;
  for (size_t block = 0; block < lengths.size(); first += lengths[block++]) {
    const float* rows[kRows];
    NP_UNROLL for (int r = 0; r < kRows; ++r) rows[r] = in.at(r, block);
    const int length = lengths[block];
    for (int k = 0; k < length; k += kStep) {
      auto any = hn::Zero(kWordTag);
      NP_UNROLL for (int r = 0; r < kRows; ++r) {
        const auto part = Format::Words(rows[r] + k * (kLanes / kStep));
        hn::StoreU(part, kWordTag, words + r * stride + first + k);
        any = hn::Or(any, part);
      }
      const auto wanted = hn::AndNot(hn::Eq(any, hn::Zero(kWordTag)),
                                     hn::FirstN(kWordTag, length - k));
      live += hn::CompressStore(hn::Iota(kWordTag, first + k), wanted, kWordTag,
                                live);
    }
  }
  left.live_count = live - left.live.data();
}

template <typename Format, int kRows, int kVectors>
HWY_NOINLINE void MultiplyTile(const Gathered& left, const PackedMatrix& matrix,
                               int column, const RowTable& out, Finish finish) {
  const float* biases[kVectors];
  Vector sums[kRows][kVectors];
  NP_UNROLL for (int v = 0; v < kVectors; ++v) {
    biases[v] = matrix.Column(column + v * kLanes);
    NP_UNROLL for (int r = 0; r < kRows; ++r) sums[r][v] =
        hn::Load(kTag, biases[v]);
  }
  const uint32_t* rows[kRows];
  NP_UNROLL for (int r = 0; r < kRows; ++r) rows[r] =
      left.words.data() + r * left.stride;
  for (const int64_t k : std::span(left.live).first(left.live_count)) {
    Vector weights[kVectors];
    NP_UNROLL for (int v = 0; v < kVectors; ++v) {
      weights[v] = hn::Load(kTag, biases[v] + (k + 1) * kPanelWidth);
    }
    NP_UNROLL for (int r = 0; r < kRows; ++r) {
      const Vector word = hn::BitCast(kTag, hn::Set(kBitsTag, rows[r][k]));
      NP_UNROLL for (int v = 0; v < kVectors; ++v) {
        sums[r][v] = Format::MulAdd(word, weights[v], sums[r][v]);
      }
    }
  }
  // One row after another, so that kAdd may name a row twice.
  NP_UNROLL for (int r = 0; r < kRows; ++r) {
    float* to = out.at(r) + column;
    NP_UNROLL for (int v = 0; v < kVectors; ++v, to += kLanes) {
      Vector sum = sums[r][v];
      if (finish == Finish::kAdd) sum = hn::Add(sum, hn::Load(kTag, to));
      if (finish == Finish::kRelu) {
        // Unlike Max, this keeps a NaN on every processor.
        sum = hn::IfThenZeroElse(hn::Lt(sum, hn::Zero(kTag)), sum);
      }
      hn::Store(sum, kTag, to);
    }
  }
}

template <typename Format, int kRows>
void MultiplyTiles(std::span<const PackedMatrix> matrices, Columns columns,
                   RowTable in, RowTable out, Finish finish, Gathered& left) {
  Gather<Format, kRows>(matrices[0].lengths(), in, left);
  for (const PackedMatrix& matrix : matrices) {
    const int end = std::min(matrix.columns(), columns.end);
    for (int c = columns.first; c < end; c += kTileVectors * kLanes) {
      WithSize<kTileVectors>(Vectors(end - c), [&]<int kVectors>() HWY_ATTR {
        MultiplyTile<Format, kRows, kVectors>(left, matrix, c, out, finish);
      });
    }
    ++out.pointers;
  }
}

// Copies the columns [k, k + kLanes) of some rows. Bit i of masks[j] tells
// whether row i is not zero in column k + j.
HWY_INLINE void CopyStrip(RowTable rows, int64_t count, int k, float* strip,
                          uint32_t* masks) {
  auto found = hn::Zero(kBitsTag);
  auto bit = hn::Set(kBitsTag, 1);
  for (int64_t i = 0; i < count; ++i) {
    const Vector values = hn::Load(kTag, rows.at(i) + k);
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

void MultiplyRows(std::span<const PackedMatrix> matrices, Columns columns,
                  RowTable in, RowTable out, int64_t count, Finish finish) {
  thread_local Gathered left;
  left.stride = Padded(matrices[0].total_length() + kLanes);
  if (std::ssize(left.live) < left.stride) {
    left.live.resize(left.stride);
    left.words.resize(kTileRows * left.stride);
  }
  for (int64_t i = 0; i < count;) {
    // A tile of one or two rows would wait on its multiply-adds' latency.
    const int64_t rows = count - i == 7 || count - i == 8 ? 4 : count - i;
    WithSize<kTileRows>(rows, [&]<int kRows>() HWY_ATTR {
      (matrices[0].bfloat16()
           ? MultiplyTiles<Bfloat16, kRows>
           : MultiplyTiles<Float32, kRows>)(matrices, columns, in.From(i),
                                            out.From(i), finish, left);
      i += kRows;
    });
  }
}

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

void MultiplyRows(std::span<const PackedMatrix> matrices, Columns columns,
                  RowTable in, RowTable out, int64_t count, Finish finish) {
  HWY_DYNAMIC_DISPATCH(MultiplyRows)(matrices, columns, in, out, count, finish);
}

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
