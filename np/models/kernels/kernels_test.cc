// The kernels against loops in double, on every instruction set at hand.

#include <gtest/gtest.h>
#include <hwy/highway.h>

#include <vector>

#include "np/core/random.h"
#include "np/models/kernels/product.h"
#include "np/models/kernels/rows.h"

namespace np {
namespace {

// Sums of up to 200 products below one, each rounded to float32.
constexpr double kTolerance = 200 * 0x1p-23;

// Like activations: many entries are zero, and so is the padding.
class Rows {
 public:
  Rows(int count, int width, Random& random) : data_(count * Padded(width)) {
    const double density = random.Uniform(0.02, 1.2);
    for (int i = 0; i < count; ++i) {
      pointers_.push_back(data_.data() + i * Padded(width));
      for (int c = 0; c < width; ++c) {
        if (random.Uniform() < density) pointers_[i][c] = random.Uniform(-1, 1);
      }
    }
  }

  RowTable Table(int stride = 1) const { return {pointers_.data(), stride}; }
  const float* operator[](int i) const { return pointers_[i]; }

 private:
  hwy::AlignedVector<float> data_;
  std::vector<float*> pointers_;
};

class KernelTest : public testing::TestWithParam<int64_t> {
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

INSTANTIATE_TEST_SUITE_P(ThisMachine, KernelTest,
                         testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& info) {
                           return hwy::TargetName(info.param);
                         });

// A product of bfloat16 numbers is exact in float32, so both precisions meet
// one tolerance once the operands are rounded.
TEST_P(KernelTest, MultipliesInBothPrecisions) {
  for (int seed = 0; seed < 200; ++seed) {
    Random random(seed);
    const bool bfloat16 = seed % 2 == 1;
    const auto rounded = [bfloat16](float value) -> double {
      return bfloat16 ? hwy::F32FromBF16(hwy::BF16FromF32(value)) : value;
    };
    const int count = random.Integer(1, 20);
    const int depth = random.Integer(1, 66);
    const int columns = random.Integer(1, 90);
    const Rows in(3 * count, depth, random);
    const Rows weights(3 * depth + 1, columns, random);
    const float* bias = weights[3 * depth];
    std::vector<PackedMatrix::Block> blocks;
    for (const int j : {0, 1, 2}) {
      blocks.push_back({weights[j * depth], depth, Padded(columns), 1});
    }
    PackedMatrix matrix;
    matrix.Pack(blocks, bias, columns, bfloat16);

    const Rows out(count, columns, random);
    MultiplyRows({&matrix, 1}, {}, in.Table(3), out.Table(), count,
                 Finish::kRelu);
    MultiplyRows({&matrix, 1}, {0, kPanelWidth}, in.Table(3), out.Table(),
                 count, Finish::kAdd);
    for (int i = 0; i < count; ++i) {
      for (int c = 0; c < columns; ++c) {
        double sum = bias[c];
        for (int k = 0; k < 3 * depth; ++k) {
          sum += rounded(in[3 * i + k / depth][k % depth]) *
                 rounded(weights[k][c]);
        }
        ASSERT_NEAR(out[i][c], std::max(sum, 0.0) + (c < kPanelWidth ? sum : 0),
                    kTolerance)
            << seed;
      }
    }
  }
}

TEST_P(KernelTest, AddsOuterProducts) {
  for (int seed = 0; seed < 50; ++seed) {
    Random random(seed);
    const int count = random.Integer(1, 150);
    const int depth = random.Integer(1, 40);
    const int columns = random.Integer(1, 150);
    const Rows left(count, depth, random);
    const Rows right(count, columns, random);
    std::vector<float> sums(depth * columns, 1);
    const Segment all = {0, depth};
    AddOuterProducts(left.Table(), {&all, 1}, right.Table(), columns, count,
                     sums.data());
    for (int k = 0; k < depth; ++k) {
      for (int c = 0; c < columns; ++c) {
        double sum = 1;
        for (int i = 0; i < count; ++i) sum += double{left[i][k]} * right[i][c];
        ASSERT_NEAR(sums[k * columns + c], sum, kTolerance) << seed;
      }
    }
  }
}

}  // namespace
}  // namespace np
