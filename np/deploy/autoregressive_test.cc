// Orders, blocks, subsets and smooth samples, against the chain rule by hand.

#include <ATen/ops/eye.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "np/testing/fixtures.h"

namespace np {
namespace {

constexpr char kGp[] =
    "[np.exact_gp] { kernel { length_scale: 1 } noise_variance: 0.5 ";

std::unique_ptr<Deployment> With(const std::string& options) {
  return MakeDeployment("[np.autoregressive] { " + options + " }");
}

// The targets in their own order, in blocks of these sizes.
at::Tensor ChainRule(const Model& model, Task task,
                     const std::vector<int>& sizes) {
  at::Tensor sum = task.targets.y.new_zeros({task.targets.inputs.tasks()});
  int first = 0;
  for (const int size : sizes) {
    const Points block = task.targets.Slice(first, size);
    sum.add_(model.Predict(task.context, block.inputs)->LogDensity(block.y));
    task.context = Join(task.context, block);
    first += size;
  }
  return sum;
}

TEST(Autoregressive, BlocksSubsetsAndOrdersFollowTheChainRule) {
  const auto model = MakeModel(std::string(kGp) + "diagonal: true }");
  const Task task = RandomBatch({}, {0, 3}, 7);
  const Task sorted = {
      task.context,
      task.targets.Reorder(task.targets.inputs.x.squeeze(2).argsort())};
  const auto expect = [&](const std::string& options, const Task& ordered,
                          const std::vector<int>& sizes) {
    EXPECT_LT(
        Discrepancy(With(options)->LogLikelihood(*model, task, MakeStreams(2)),
                    ChainRule(*model, ordered, sizes)),
        1e-10)
        << options;
  };
  expect("order: GIVEN block_size: 3", task, {3, 3, 1});
  expect("order: GIVEN block_size: 2 subset: 3", task, {2, 1, 4});
  expect("order: LEFT_TO_RIGHT block_size: 4", sorted, {4, 3});
  expect("order: GIVEN growth: 0.7", task, {1, 1, 1, 2, 2});
  expect("block_size: 100", task, {7});
}

TEST(Autoregressive, AnExactGpIsTheSameInAnyBlocks) {
  const Shape shape = {.input_dims = 2, .outputs = 2};
  const auto model =
      MakeModel(std::string(kGp) + "mixing: [1, 0.5, -0.3, 0.4] }", shape);
  const Task task = RandomBatch(shape, {4}, 6, 0, /*extent=*/1);
  const auto joint = model->Predict(task.context, task.targets.inputs);
  const at::Tensor direct = joint->Sample(MakeStreams(20'000))[0].t().cov();
  for (const char* options :
       {"block_size: 4", "order: LEFT_TO_RIGHT subset: 3 block_size: 2"}) {
    EXPECT_LT(
        Discrepancy(With(options)->LogLikelihood(*model, task, MakeStreams(1)),
                    joint->LogDensity(task.targets.y)),
        1e-10);
    const at::Tensor samples = With(options)->Sample(
        *model, task.context, task.targets.inputs, 10'000, MakeStreams(1))[0];
    EXPECT_LT(Discrepancy(samples.t().cov(), direct), 0.06) << options;
  }
}

// E[f | y] for y ~ N(0, K + 0.5 I) has the covariance K inverse(K + 0.5 I) K.
TEST(Autoregressive, SmoothSamplesLeaveOutTheNoise) {
  const auto model = MakeModel(std::string(kGp) + "diagonal: true }");
  const Task task = RandomBatch({}, {0}, 5, 0, /*extent=*/1);
  const at::Tensor x = task.targets.inputs.x[0];
  const at::Tensor k = x.sub(x.t()).square().mul(-0.5).exp();
  for (const int subset : {5, 2}) {
    const at::Tensor samples =
        With("smooth: true order: GIVEN subset: " + std::to_string(subset))
            ->Sample(*model, task.context, task.targets.inputs, 10'000,
                     MakeStreams(1))[0];
    const at::Tensor rows = k.slice(0, 0, subset);
    const at::Tensor noisy =
        rows.slice(1, 0, subset).add(at::eye(subset, at::kDouble), 0.5);
    EXPECT_LT(
        Discrepancy(samples.t().cov(), rows.t().mm(noisy.inverse()).mm(rows)),
        0.05);
  }
}

}  // namespace
}  // namespace np
