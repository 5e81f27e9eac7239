#ifndef NP_DEPLOY_CHAIN_RUNNER_H_
#define NP_DEPLOY_CHAIN_RUNNER_H_

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "np/core/model.h"

namespace np {

// Runs groups of denoising chains for one task.
class ChainRunner {
 public:
  // C chains, side by side.
  struct Group {
    Chains chains;
    // Level 0 at the targets, [C, N].
    at::Tensor clean;
  };

  // The prediction for one block of one level, in each chain of a group.
  struct Step {
    // Writes a sample into the block's part of `values`.
    void Draw(Streams streams) const;
    // Of the block's part of `values`, [C].
    at::Tensor LogDensity() const;

    int level;
    // Tells the steps of a chain apart.
    int64_t index;
    const Distribution& prediction;
    // One prediction serves all the chains.
    bool shared;
    at::Tensor values;  // The level's, [C, N].
    at::Tensor block;   // [1, N]. Undefined for the whole level.
  };

  // For a batch of one task. `blocks` is as in denoising.proto. All the chains
  // have the same inputs and blocks, which `random` names.
  ChainRunner(const Model& model, Points context, Inputs targets,
              std::span<const int> blocks, const Random& random);

  Group Zeros(int64_t count) const;

  // Visits the steps from the noisiest level down. What is written to a step's
  // values conditions the later ones.
  void Walk(const Group& group,
            absl::FunctionRef<void(const Step&)> visit) const;

  int64_t Groups(int64_t chains) const;

  // Shares the chains among the threads: work(group, first chain, streams).
  void ForEachGroup(
      int64_t chains, const Random& random,
      absl::FunctionRef<void(int64_t, int64_t, Streams)> work) const;

 private:
  // [1, N]: true in the blocks [first, end). Undefined for a level of one.
  at::Tensor InBlocks(int level, int64_t first, int64_t end) const;

  std::unique_ptr<Distribution> Predict(const Chains& chains, int level,
                                        int64_t block) const;

  const Denoiser& denoiser_;
  Points context_;
  Inputs targets_;
  Inputs noisy_inputs_;
  int64_t group_size_;
  int64_t real_targets_;
  // For each level.
  std::vector<int64_t> blocks_;
  // [1, N]: each target's place in the order of autoregression.
  at::Tensor ranks_;
  // The first step depends on the context alone, so it is predicted once.
  std::unique_ptr<Distribution> first_;
};

}  // namespace np

#endif  // NP_DEPLOY_CHAIN_RUNNER_H_
