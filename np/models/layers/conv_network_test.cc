// The tuned path against plain libtorch in float64, over random architectures.

#include "np/models/layers/conv_network.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/zeros.h>
#include <c10/core/GradMode.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <hwy/highway.h>

#include <cmath>
#include <memory>
#include <ranges>
#include <string>
#include <vector>

#include "np/core/errors.h"
#include "np/core/random_tensor.h"
#include "np/models/layers/plain_network.h"
#include "np/testing/fixtures.h"

namespace np {
namespace {

using testing::HasSubstr;

constexpr double kTolerance = 1e-4;

// A network whose every layer matters, and its twin in float64.
class Subject {
 public:
  Subject(const ConvNetworkOptions& options, const Shape& shape, int width,
          Random random)
      : architecture_(Architecture::Create(options, shape, width).value()),
        network_(architecture_, random),
        twin_(network_.weights()) {
    const c10::NoGradGuard no_gradients;
    for (const auto& [name, tensor] : network_.weights().Named()) {
      if (name.ends_with("log_scale")) {
        tensor.add_(UniformParameter(tensor.sizes(), 2, random.Fork(name)));
      } else {
        tensor.mul_(2.4);
      }
    }
    std::vector<at::Tensor*> tensors = {
        &twin_.encoder_log_scales, &twin_.decoder_log_scale,
        &twin_.final.weight,       &twin_.final.bias,
        &twin_.linear.weight,      &twin_.linear.bias};
    for (auto& [weight, bias] : twin_.convolutions) {
      tensors.insert(tensors.end(), {&weight, &bias});
    }
    for (at::Tensor* tensor : tensors) {
      if (tensor->defined()) *tensor = tensor->to(at::kDouble).requires_grad_();
    }
  }

  static Subject Draw(uint64_t seed) {
    Random random(seed);
    const Shape shape = {
        .input_dims = static_cast<int>(1 + seed % 2),
        .outputs = static_cast<int>(random.Integer(1, 2)),
        .side_channels = static_cast<int>(random.Integer(0, 1))};
    const bool line = shape.input_dims == 1;
    ConvNetworkOptions options;
    options.set_points_per_unit(line ? 32 : 8);
    options.set_levels(random.Integer(1, line ? 5 : 2));
    options.set_channels(random.Integer(2, line ? 80 : 20));
    options.set_kernel(2 * random.Integer(1, line ? 4 : 2) + 1);
    options.set_pooled_levels(random.Integer(0, 3));
    for (int dim = 0; seed % 6 >= 4 && dim < shape.input_dims; ++dim) {
      auto& interval = *options.add_domain();
      interval.set_lower(-2 - random.Uniform(0, 0.2));
      interval.set_upper(interval.lower() + 5 + dim);
    }
    return {options, shape, static_cast<int>(random.Integer(1, 40)), random};
  }

  const ConvNetwork& network() const { return network_; }
  const NetworkWeights& twin() const { return twin_; }
  const Shape& shape() const { return architecture_.shape; }

  at::Tensor Plain(const Points& context, const Inputs& targets) const {
    return PlainFeatures(architecture_, twin_, context, targets);
  }

 private:
  Architecture architecture_;
  ConvNetwork network_;
  NetworkWeights twin_;
};

Subject Small(const std::string& options, int dims) {
  return {Parse<ConvNetworkOptions>("channels: 8 " + options),
          {.input_dims = dims},
          3,
          Random(0)};
}

class InstructionSetTest : public testing::TestWithParam<int64_t> {
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

INSTANTIATE_TEST_SUITE_P(ThisMachine, InstructionSetTest,
                         testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& info) {
                           return hwy::TargetName(info.param);
                         });

TEST_P(InstructionSetTest, FeaturesAndGradientsMatchPlainLibtorch) {
  for (int seed = 0; seed < 18; ++seed) {
    SCOPED_TRACE(seed);
    const Subject subject = Subject::Draw(seed);
    const Task task = RandomBatch(subject.shape(), {0, 1, 14}, 9, seed);
    const at::Tensor tuned =
        subject.network().Predict(task.context, task.targets.inputs);
    const at::Tensor plain = subject.Plain(task.context, task.targets.inputs);
    EXPECT_LT(Discrepancy(tuned, plain), kTolerance);

    const at::Tensor cotangent =
        Normals(MakeStreams(1, seed), plain.numel()).view_as(plain);
    tuned.mul(cotangent).sum().backward();
    plain.mul(cotangent).sum().backward();
    const NamedTensors expected = subject.twin().Named();
    for (const auto& [name, tensor] : subject.network().weights().Named()) {
      EXPECT_LT(Discrepancy(tensor.grad(), expected.at(name).grad()),
                kTolerance)
          << name;
    }

    const c10::NoGradGuard no_gradients;
    EXPECT_TRUE(subject.network()
                    .Predict(task.context, task.targets.inputs)
                    .equal(tuned));
  }
}

TEST_P(InstructionSetTest, TheUNetAloneMatchesPlainLibtorchOnAnyInput) {
  for (int seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    const Subject subject = Subject::Draw(seed);
    const Architecture& architecture = subject.network().architecture();
    const std::vector<Box> boxes =
        BoxesFor(architecture, subject.twin(),
                 RandomBatch(subject.shape(), {0}, 4, seed).targets.inputs);
    Box from = boxes.front();
    from.x.first += 7;  // The rest is empty space.
    const std::vector<int64_t> sizes = {5, architecture.layers[0].channels,
                                        from.y.size(), from.x.size()};
    const at::Tensor input = UniformParameter(sizes, 1, Random(seed));
    const at::Tensor twin = input.detach().to(at::kDouble).requires_grad_();
    const at::Tensor tuned =
        subject.network().UNet({input, from}, boxes).values;
    const at::Tensor plain =
        PlainUNet(architecture, subject.twin(), {twin, from}, boxes).values;
    EXPECT_LT(Discrepancy(tuned, plain), kTolerance);

    // The square has no slope where rounding could flip the last ReLU.
    tuned.square().sum().backward();
    plain.square().sum().backward();
    EXPECT_LT(Discrepancy(input.grad(), twin.grad()), kTolerance);
    for (size_t i = 0; i < subject.twin().convolutions.size(); ++i) {
      EXPECT_LT(
          Discrepancy(subject.network().weights().convolutions[i].weight.grad(),
                      subject.twin().convolutions[i].weight.grad()),
          kTolerance);
    }
    const c10::NoGradGuard no_gradients;
    EXPECT_TRUE(
        subject.network().UNet({input, from}, boxes).values.equal(tuned));
  }
}

// The derivative by the length scale, r^2 w, has a longer tail than w itself.
TEST(ConvNetwork, TheDecodersCutLeavesItsGradientWhole) {
  const Subject subject = Small("levels: 2 points_per_unit: 8", 2);
  const Task task = RandomBatch(subject.shape(), {5}, 40);
  subject.network()
      .Predict(task.context, task.targets.inputs)
      .square()
      .sum()
      .backward();
  subject.Plain(task.context, task.targets.inputs).square().sum().backward();
  EXPECT_LT(Discrepancy(subject.network().weights().decoder_log_scale.grad(),
                        subject.twin().decoder_log_scale.grad()),
            3e-6);
}

// bfloat16 keeps 8 bits. The weights are made positive so that no rounding
// flips a ReLU, which would move a gradient by far more.
TEST_P(InstructionSetTest, Bfloat16StaysNearPlainLibtorch) {
  const Subject subject = Small("levels: 3 bfloat16: true", 1);
  for (const NetworkWeights& weights :
       {subject.network().weights(), subject.twin()}) {
    for (const auto& [weight, bias] :
         weights.convolutions | std::views::drop(1)) {
      weight.detach().abs_();
      bias.detach().abs_();
    }
  }
  const Task task = RandomBatch({}, {20, 30}, 50);
  const at::Tensor tuned =
      subject.network().Predict(task.context, task.targets.inputs);
  const at::Tensor plain = subject.Plain(task.context, task.targets.inputs);
  EXPECT_GT(Discrepancy(tuned, plain), kTolerance);
  EXPECT_LT(Discrepancy(tuned, plain), 4 * 0x1p-8);
  tuned.sum().backward();
  plain.sum().backward();
  const NamedTensors expected = subject.twin().Named();
  for (const auto& [name, tensor] : subject.network().weights().Named()) {
    EXPECT_LT(Discrepancy(tensor.grad(), expected.at(name).grad()), 4 * 0x1p-8)
        << name;
  }
}

TEST(NetworkState, EqualsAFullPassAfterEveryUpdateOfEveryCopy) {
  const c10::NoGradGuard no_gradients;
  for (int seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    const Subject subject = Subject::Draw(seed);
    const Task start = RandomBatch(subject.shape(), {0, 6}, 1, seed);
    const auto root = subject.network().Condition(start.context);

    const at::Tensor copies = at::arange(3).remainder(2);
    auto state = root->Select(copies);
    Points context = start.context.Select(copies);
    for (int step = 0; step < 6; ++step) {
      const Task next = RandomBatch(subject.shape(), {1, 2, 1}, 1 + step % 3,
                                    100 * seed + step);
      state->Observe(next.context);
      context = Join(context, next.context);
      if (step == 3) state = state->Select(at::arange(3));
      EXPECT_TRUE(
          state->Predict(next.targets.inputs)
              .equal(subject.network().Predict(context, next.targets.inputs)));
    }
    EXPECT_LT(Discrepancy(root->Predict(start.targets.inputs),
                          subject.Plain(start.context, start.targets.inputs)),
              kTolerance);
  }
}

TEST(NetworkState, DoesNotDriftInTenThousandUpdates) {
  const c10::NoGradGuard no_gradients;
  for (const int dims : {1, 2}) {
    const Subject subject = Small("points_per_unit: 8 levels: 2", dims);
    const Task task = RandomBatch(subject.shape(), {10'000}, 50);
    const auto state = subject.network().Condition(task.context.Slice(0, 0));
    for (int n = 0; n < 10'000; ++n) {
      state->Observe(task.context.Slice(n, 1));
      state->Predict(task.targets.inputs.Slice(n % 50, 1));
    }
    EXPECT_LT(Discrepancy(state->Predict(task.targets.inputs),
                          subject.Plain(task.context, task.targets.inputs)),
              kTolerance);
  }
}

TEST(ConvNetwork, TilesLeaveNoSeams) {
  const c10::NoGradGuard no_gradients;
  for (const int dims : {1, 2}) {
    // Either way the targets cover about 25,000 cells: several tiles.
    const Subject subject = Small("points_per_unit: 1 levels: 3", dims);
    const Task task =
        RandomBatch(subject.shape(), {300}, dims == 1 ? 2'500 : 800, 0,
                    dims == 1 ? 15'000 : 80);
    const at::Tensor tiled =
        subject.network().Predict(task.context, task.targets.inputs);
    for (int first = 0; first < 300; first += 100) {
      EXPECT_LT(
          Discrepancy(tiled.narrow(1, first, 100),
                      subject.Plain(task.context,
                                    task.targets.inputs.Slice(first, 100))),
          kTolerance);
    }
    const c10::AutoGradMode in_one_piece(true);
    EXPECT_TRUE(tiled.equal(
        subject.network().Predict(task.context, task.targets.inputs)));
  }
}

// A dense grid over these would have 10^18 cells in two dimensions.
TEST(ConvNetwork, DistantClustersAreIndependentAndAlike) {
  const c10::NoGradGuard no_gradients;
  for (const int dims : {1, 2}) {
    const Subject subject = Small("points_per_unit: 8 levels: 3", dims);
    const Task near = RandomBatch(subject.shape(), {5}, 4);
    const auto moved = [](Points points) {
      points.inputs.x = points.inputs.x.sub(1 << 27);
      return points;
    };
    const at::Tensor both = subject.network().Predict(
        Join(near.context, moved(near.context)),
        Join(near.targets, moved(near.targets)).inputs);
    EXPECT_LT(
        Discrepancy(
            both,
            subject.Plain(near.context, near.targets.inputs).repeat({1, 2, 1})),
        kTolerance);
  }
}

std::string ErrorOf(const Subject& subject, double x) {
  const Task task = RandomBatch({}, {1}, 1, 0, /*extent=*/1);
  task.targets.inputs.x.fill_(x);
  return std::string(CatchErrors([&] {
                       subject.network().Predict(task.context,
                                                 task.targets.inputs);
                       return absl::OkStatus();
                     }).message());
}

TEST(ConvNetwork, RefusesInputsOffTheLattice) {
  const Subject finite = Small("domain { lower: -1 upper: 2 }", 1);
  EXPECT_EQ(ErrorOf(finite, 2), "");
  EXPECT_EQ(ErrorOf(finite, 2.5),
            "the input 2.5 is outside the model's domain [-1, 2]");
  EXPECT_THAT(ErrorOf(Small("", 1), 1e30), HasSubstr("outside"));
  EXPECT_THAT(ErrorOf(Small("", 1), NAN), HasSubstr("outside"));
  EXPECT_THAT(ErrorOf(Small("", 2), 0),
              HasSubstr("2 input dimensions got inputs [1, 1, 1]"));
}

}  // namespace
}  // namespace np
