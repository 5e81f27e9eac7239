#include <ATen/Parallel.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/full.h>
#include <ATen/ops/zeros.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "np/core/deployment.h"
#include "np/core/parallel.h"
#include "np/core/requirements.h"
#include "np/deploy/denoising.pb.h"

namespace np {
namespace {

// Chains run in groups of about so many targets, whatever their total number.
constexpr int64_t kTargetsInGroup = 800;

at::Tensor Repeated(int64_t value, int64_t count) {
  return at::full({count}, value, at::kLong);
}

// One level's prediction, as functions over a group of chains [C, N].
struct Level {
  at::Tensor Sample(Streams streams) const {
    return prediction.Sample(ForkEach(streams, index, 1)).flatten(0, 1);
  }
  at::Tensor LogDensity(const at::Tensor& y) const {
    return prediction.LogDensity(y.unsqueeze(shared ? 0 : 1)).flatten();
  }

  int index;
  const Distribution& prediction;
  // One prediction serves all the chains.
  bool shared;
};

// Runs groups of chains for one task of a batch.
class ChainRunner {
 public:
  // The noisiest level depends on the context alone, so it is predicted once.
  ChainRunner(const Denoiser& denoiser, const Points& context,
              const Inputs& targets, int64_t task)
      : denoiser_(denoiser),
        context_(context.Select(Repeated(task, 1))),
        targets_(targets.Select(Repeated(task, 1))),
        noisiest_(denoiser.PredictLevel(context_, Zeros(1), targets_,
                                        Repeated(denoiser.levels() - 1, 1))) {}

  Chains Zeros(int64_t count) const {
    return {
        targets_.Select(Repeated(0, count)),
        at::zeros({count, denoiser_.levels(), targets_.size()}, at::kDouble)};
  }

  // From the noisiest level down, calls visit(level, the chains' values there).
  // What it writes to those conditions the later levels.
  void Walk(
      const Chains& chains,
      absl::FunctionRef<void(const Level&, const at::Tensor&)> visit) const {
    const int64_t count = chains.inputs.tasks();
    const Points context = context_.Select(Repeated(0, count));
    int level = denoiser_.levels() - 1;
    visit({level, *noisiest_, /*shared=*/true}, chains.values.select(1, level));
    while (--level >= 0) {
      const auto prediction = denoiser_.PredictLevel(
          context, chains, chains.inputs, Repeated(level, count));
      visit({level, *prediction, /*shared=*/false},
            chains.values.select(1, level));
    }
  }

  int64_t Groups(int64_t count) const { return at::divup(count, GroupSize()); }

  // Shares `count` chains among the threads: work(group, its streams).
  void ForEachGroup(int64_t count, const Random& random,
                    absl::FunctionRef<void(int64_t, Streams)> work) const {
    ParallelEach(Groups(count), [&](int64_t group) {
      const int64_t first = group * GroupSize();
      work(group,
           ForkEach({&random, 1}, first, std::min(GroupSize(), count - first)));
    });
  }

  int64_t GroupSize() const {
    return at::divup(kTargetsInGroup, std::max<int64_t>(targets_.size(), 1));
  }

  const Denoiser& denoiser() const { return denoiser_; }

 private:
  const Denoiser& denoiser_;
  Points context_;
  Inputs targets_;
  std::unique_ptr<Distribution> noisiest_;
};

class DenoisingDeployment : public Deployment {
 public:
  explicit DenoisingDeployment(const Denoising& options)
      : from_model_(options.model_chains()),
        from_noising_(options.noising_chains()) {}

  absl::Status Check(const Model& model) const override {
    return RequireDenoiser(model);
  }

  std::string Describe() const override {
    if (from_noising_ == 0) {
      return absl::StrFormat("thesis estimator, S = %d", from_model_);
    }
    if (from_model_ == 0) {
      return absl::StrFormat("importance estimator, S = %d", from_noising_);
    }
    return absl::StrFormat("combined estimator, S = %d + %d", from_model_,
                           from_noising_);
  }

  at::Tensor LogLikelihood(const Model& model, const Task& task,
                           Streams streams) const override {
    at::Tensor estimates = at::empty({std::ssize(streams)}, at::kDouble);
    ParallelEach(std::ssize(streams), [&](int64_t b) {
      const ChainRunner runner(*model.denoiser(), task.context,
                               task.targets.inputs, b);
      const auto log_sum = [&](bool noising, int64_t count) {
        const at::Tensor sums = at::empty({runner.Groups(count)}, at::kDouble);
        runner.ForEachGroup(
            count, streams[b].Fork(noising), [&](int64_t i, Streams group) {
              sums[i] = LogTerms(runner, task.targets.y[b], noising, group)
                            .logsumexp(0);
            });
        return sums.logsumexp(0);
      };
      estimates[b] = log_sum(/*noising=*/false, from_model_)
                         .logaddexp(log_sum(/*noising=*/true, from_noising_));
    });
    return estimates;
  }

  at::Tensor Sample(const Model& model, const Points& context,
                    const Inputs& targets, int64_t samples,
                    Streams streams) const override {
    at::Tensor all =
        at::empty({targets.tasks(), samples, targets.size()}, at::kDouble);
    ParallelEach(targets.tasks(), [&](int64_t b) {
      const ChainRunner runner(*model.denoiser(), context, targets, b);
      runner.ForEachGroup(samples, streams[b], [&](int64_t i, Streams group) {
        const Chains chains = runner.Zeros(std::ssize(group));
        runner.Walk(chains, [&](const Level& level, const at::Tensor& y) {
          y.copy_(level.Sample(group));
        });
        all[b]
            .narrow(0, i * runner.GroupSize(), std::ssize(group))
            .copy_(chains.values.select(1, 0));
      });
    });
    return all;
  }

 private:
  // With z the noisy levels, m chains from the model's p(z) and n from the
  // noising process q(z | y), the balance heuristic estimates p(y) by the sum
  // over all chains of
  //
  //   p(y | z) p(z) / (m p(z) + n q(z | y)).
  //
  // This gives the logs of those terms for one group of chains.
  at::Tensor LogTerms(const ChainRunner& runner, const at::Tensor& y,
                      bool noising, Streams streams) const {
    Chains chains = runner.Zeros(std::ssize(streams));
    const at::Tensor clean = chains.values.select(1, 0).copy_(y);
    if (noising) {
      chains = runner.denoiser().AddNoise({chains.inputs, clean}, streams);
    }

    const at::Tensor log_p = at::zeros({std::ssize(streams)}, at::kDouble);
    at::Tensor log_y_given_z;
    runner.Walk(chains, [&](const Level& level, const at::Tensor& values) {
      if (level.index == 0) {
        log_y_given_z = level.LogDensity(values);
        return;
      }
      if (!noising) values.copy_(level.Sample(streams));
      // Without noising chains p(z) cancels.
      if (from_noising_ > 0) log_p.add_(level.LogDensity(values));
    });
    const at::Tensor log_q = runner.denoiser().NoiseLogDensity(chains);
    return log_y_given_z.add(log_p).sub(
        log_p.add(std::log(from_model_))
            .logaddexp(log_q.add(std::log(from_noising_))));
  }

  int64_t from_model_;
  int64_t from_noising_;
};

DeploymentRegistry::Created CreateDenoising(const Denoising& options) {
  if (options.model_chains() + options.noising_chains() == 0) {
    return absl::InvalidArgumentError(
        "model_chains and noising_chains are both 0");
  }
  return std::make_unique<DenoisingDeployment>(options);
}

NP_REGISTER(DeploymentRegistry, denoising, CreateDenoising);

}  // namespace
}  // namespace np
