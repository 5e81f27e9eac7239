// Counts the allocations of this whole program.

#include <gtest/gtest.h>

#include <atomic>
#include <cstdlib>
#include <vector>

#include "np/models/layers/network_function.h"
#include "np/testing/fixtures.h"

namespace {
std::atomic<int64_t> allocations = 0;
}  // namespace

// glibc lets a program replace malloc, which every allocation here ends in.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-*)
extern "C" void* __libc_malloc(size_t size);
extern "C" void* malloc(size_t size) noexcept {
  ++allocations;
  return __libc_malloc(size);
}
// NOLINTEND(bugprone-reserved-identifier,readability-*)

namespace np {
namespace {

TEST(Workspace, AllocatesNothingInTheSteadyState) {
  for (const int dims : {1, 2}) {
    const Architecture architecture =
        Architecture::Create(Parse<ConvNetworkOptions>(
                                 "points_per_unit: 16 levels: 3 channels: 8"),
                             {.input_dims = dims}, 2)
            .value();
    const auto weights =
        Fold(architecture, NetworkWeights::Initial(architecture, Random(0)));
    const auto gradients =
        Fold(architecture, NetworkWeights::Initial(architecture, Random(1)));
    const NetworkArrays weight_arrays = ArraysOf(weights);
    const NetworkArrays gradient_arrays = ArraysOf(gradients);
    const Task task = RandomBatch(architecture.shape, {5, 20}, 30);
    const CheckedPoints context(architecture, task.context);
    const CheckedPoints targets(architecture, task.targets.inputs);
    std::vector<float> features(2 * 30 * 2);

    const auto count_both_passes = [&] {
      const int64_t before = allocations;
      const Workspace::Lease workspace = Workspace::Take();
      PackedNetwork& network = workspace->network();
      network.Pack(architecture, weight_arrays);
      workspace->Decode(network, workspace->Encode(network, context, 0, 2),
                        targets, 0,
                        /*tiled=*/false, features.data());
      workspace->decoder().Backward(features.data(), gradient_arrays);
      return allocations - before;
    };
    EXPECT_GT(count_both_passes(), 0);
    EXPECT_EQ(count_both_passes(), 0);
  }
}

}  // namespace
}  // namespace np
