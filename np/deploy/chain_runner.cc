#include "np/deploy/chain_runner.h"

#include <ATen/Parallel.h>
#include <ATen/ops/full.h>
#include <ATen/ops/zeros.h>

#include <algorithm>
#include <utility>

#include "np/core/device.h"
#include "np/core/parallel.h"
#include "np/core/random_tensor.h"
#include "np/core/stop_signals.h"

namespace np {
namespace {

// Chains run in groups of about so many points, whatever their total number.
constexpr int64_t kPointsInGroup = 800;
constexpr int64_t kPointsInGpuGroup = 12'800;

at::Tensor Repeated(int64_t value, int64_t count) {
  return at::full({count}, value, at::kLong);
}

}  // namespace

void ChainRunner::Step::Draw(Streams streams) const {
  const at::Tensor sample =
      prediction.Sample(ForkEach(streams, index, 1)).flatten(0, 1);
  values.copy_(block.defined() ? sample.where(block, values) : sample);
}

at::Tensor ChainRunner::Step::LogDensity() const {
  return prediction.LogDensity(values.unsqueeze(shared ? 0 : 1)).flatten();
}

ChainRunner::ChainRunner(const Model& model, Points context, Inputs targets,
                         std::span<const int> blocks, const Random& random)
    : denoiser_(*model.denoiser()),
      context_(std::move(context)),
      targets_(std::move(targets)),
      noisy_inputs_(
          denoiser_.NoisyInputs(targets_, ForkEach({&random, 1}, "inputs"))),
      group_size_(at::divup(
          DeviceOf(model).is_cpu() ? kPointsInGroup : kPointsInGpuGroup,
          std::max<int64_t>({targets_.size(), noisy_inputs_.size(), 1}))),
      real_targets_(
          std::max<int64_t>(targets_.Mask().sum().item<int64_t>(), 1)),
      blocks_(denoiser_.levels(), 1),
      ranks_(RandomOrder(targets_, {&random, 1}).argsort()) {
  std::ranges::transform(blocks, blocks_.rbegin(), [this](int64_t count) {
    return std::min(count, real_targets_);
  });
  first_ = Predict(Zeros(1).chains, denoiser_.levels() - 1, 0);
}

ChainRunner::Group ChainRunner::Zeros(int64_t count) const {
  const Chains chains = {
      noisy_inputs_.Select(Repeated(0, count)),
      at::zeros({count, denoiser_.levels(), noisy_inputs_.size()},
                at::kDouble)};
  return {chains, denoiser_.auxiliary_points() == 0
                      ? chains.values.select(1, 0)
                      : at::zeros({count, targets_.size()}, at::kDouble)};
}

void ChainRunner::Walk(const Group& group,
                       absl::FunctionRef<void(const Step&)> visit) const {
  const int levels = denoiser_.levels();
  for (int level = levels - 1; level >= 0; --level) {
    for (int64_t block = 0; block < blocks_[level]; ++block) {
      const bool shared = level == levels - 1 && block == 0;
      const auto own = shared ? nullptr : Predict(group.chains, level, block);
      visit({.level = level,
             .index = block * levels + level,
             .prediction = shared ? *first_ : *own,
             .shared = shared,
             .values = level == 0 ? group.clean
                                  : group.chains.values.select(1, level),
             .block = InBlocks(level, block, block + 1)});
    }
  }
}

int64_t ChainRunner::Groups(int64_t chains) const {
  return at::divup(chains, group_size_);
}

void ChainRunner::ForEachGroup(
    int64_t chains, const Random& random,
    absl::FunctionRef<void(int64_t, int64_t, Streams)> work) const {
  ParallelEach(Groups(chains), [&](int64_t group) {
    ThrowIfStopped();
    const int64_t first = group * group_size_;
    work(group, first,
         ForkEach({&random, 1}, first, std::min(group_size_, chains - first)));
  });
}

at::Tensor ChainRunner::InBlocks(int level, int64_t first, int64_t end) const {
  if (blocks_[level] == 1) return {};
  const at::Tensor block =
      ranks_.mul(blocks_[level]).floor_divide(real_targets_);
  return block.ge(first).logical_and(block.lt(end));
}

std::unique_ptr<Distribution> ChainRunner::Predict(const Chains& chains,
                                                   int level,
                                                   int64_t block) const {
  const at::Tensor same = Repeated(0, chains.inputs.tasks());
  Inputs targets = level == 0 ? targets_.Select(same) : chains.inputs;
  at::Tensor known = InBlocks(level, 0, block);
  if (known.defined()) {
    known = known.expand_as(targets.channel);
    targets = targets.Where(InBlocks(level, block, block + 1));
  }
  return denoiser_.PredictLevel(context_.Select(same),
                                {chains.inputs, chains.values, known}, targets,
                                same.add(level));
}

}  // namespace np
