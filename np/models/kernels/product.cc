#include "np/models/kernels/product.h"

#include <hwy/cache_control.h>

#include <algorithm>
#include <vector>

// Highway compiles the rest of this file once for each instruction set.
// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "np/models/kernels/product.cc"
#include <hwy/foreach_target.h>
#include "np/models/kernels/vectors-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace np::HWY_NAMESPACE {
namespace {

// A product's tile of sums fills three quarters of the vector registers.
constexpr int kTileRows = 6;
constexpr int kTileVectors = HWY_REGISTERS / 8;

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
HWY_NOINLINE void Gather(std::span<const int> lengths, const RowTable& in,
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
    NP_UNROLL for (int r = 0; r < kRows; ++r) {
      sums[r][v] = hn::Load(kTag, biases[v]);
      hwy::Prefetch(out.at(r) + column + v * kLanes);
    }
  }
  const uint32_t* rows[kRows];
  NP_UNROLL for (int r = 0; r < kRows; ++r) {
    rows[r] = left.words.data() + r * left.stride;
  }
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

// Copying a table that was just written would wait for the last tile's stores.
template <typename Format, int kRows>
void MultiplyTiles(std::span<const PackedMatrix> matrices, Columns columns,
                   const RowTable& in, RowTable&& out, Finish finish,
                   Gathered& left) {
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

}  // namespace np::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace np {

HWY_EXPORT(MultiplyRows);

void MultiplyRows(std::span<const PackedMatrix> matrices, Columns columns,
                  RowTable in, RowTable out, int64_t count, Finish finish) {
  HWY_DYNAMIC_DISPATCH(MultiplyRows)(matrices, columns, in, out, count, finish);
}

}  // namespace np
#endif  // HWY_ONCE
