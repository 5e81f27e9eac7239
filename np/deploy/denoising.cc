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

// Runs groups of chains for one task of a batch.
class Chains {
 public:
  // Receives each level's prediction, as functions over the chains [C, N].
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

  // The noisiest level depends on the context alone, so it is predicted once.
  Chains(const Denoiser& denoiser, const Points& context, const Inputs& targets,
         int64_t task)
      : denoiser_(denoiser),
        context_(context.Select(Fill(1, task))),
        targets_(targets.Select(Fill(1, task))),
        noisiest_(denoiser.PredictLevel(context_, targets_, Zeros(1),
                                        Fill(1, denoiser.levels() - 1))) {}

  at::Tensor Zeros(int64_t count) const {
    return at::zeros({count, denoiser_.levels(), targets_.size()}, at::kDouble);
  }

  // From the noisiest level down, calls visit(level, that level of `chains`).
  // What it writes there conditions the later levels.
  void Walk(
      const at::Tensor& chains,
      absl::FunctionRef<void(const Level&, const at::Tensor&)> visit) const {
    const int64_t count = chains.size(0);
    const Points context = context_.Select(Fill(count, 0));
    const Inputs targets = targets_.Select(Fill(count, 0));
    int level = denoiser_.levels() - 1;
    visit({level, *noisiest_, /*shared=*/true}, chains.select(1, level));
    while (--level >= 0) {
      visit({level,
             *denoiser_.PredictLevel(context, targets, chains,
                                     Fill(count, level)),
             /*shared=*/false},
            chains.select(1, level));
    }
  }

  // Shares `count` chains among the threads: work(first, their streams).
  void ForEachGroup(int64_t count, const Random& random,
                    absl::FunctionRef<void(int64_t, Streams)> work) const {
    const int64_t size =
        at::divup(kTargetsInGroup, std::max<int64_t>(targets_.size(), 1));
    ParallelEach(at::divup(count, size), [&](int64_t group) {
      const int64_t first = group * size;
      work(first, ForkEach({&random, 1}, first, std::min(size, count - first)));
    });
  }

  const Denoiser& denoiser() const { return denoiser_; }
  const Inputs& targets() const { return targets_; }

 private:
  static at::Tensor Fill(int64_t count, int64_t value) {
    return at::full({count}, value, at::kLong);
  }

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
    if (from_noising_ == 0)
      return absl::StrFormat("thesis estimator, S = %d", from_model_);
    if (from_model_ == 0)
      return absl::StrFormat("importance estimator, S = %d", from_noising_);
    return absl::StrFormat("combined estimator, S = %d + %d", from_model_,
                           from_noising_);
  }

  at::Tensor LogLikelihood(const Model& model, const Task& task,
                           Streams streams) const override {
    at::Tensor estimates = at::empty({std::ssize(streams)}, at::kDouble);
    ParallelEach(std::ssize(streams), [&](int64_t b) {
      const Chains chains(*model.denoiser(), task.context, task.targets.inputs,
                          b);
      const at::Tensor terms =
          at::empty({from_model_ + from_noising_}, at::kDouble);
      const auto estimate = [&](bool noising, int64_t offset, int64_t count) {
        chains.ForEachGroup(
            count, streams[b].Fork(noising), [&](int64_t first, Streams group) {
              terms.narrow(0, offset + first, std::ssize(group))
                  .copy_(LogTerms(chains, task.targets.y[b], noising, group));
            });
      };
      estimate(/*noising=*/false, 0, from_model_);
      estimate(/*noising=*/true, from_model_, from_noising_);
      estimates[b] = terms.logsumexp(0);
    });
    return estimates;
  }

  at::Tensor Sample(const Model& model, const Points& context,
                    const Inputs& targets, int64_t samples,
                    Streams streams) const override {
    at::Tensor all =
        at::empty({targets.tasks(), samples, targets.size()}, at::kDouble);
    ParallelEach(targets.tasks(), [&](int64_t b) {
      const Chains chains(*model.denoiser(), context, targets, b);
      chains.ForEachGroup(
          samples, streams[b], [&](int64_t first, Streams group) {
            const at::Tensor drawn = chains.Zeros(std::ssize(group));
            chains.Walk(drawn,
                        [&](const Chains::Level& level, const at::Tensor& y) {
                          y.copy_(level.Sample(group));
                        });
            all[b]
                .narrow(0, first, std::ssize(group))
                .copy_(drawn.select(1, 0));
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
  at::Tensor LogTerms(const Chains& chains, const at::Tensor& y, bool noising,
                      Streams streams) const {
    const int64_t count = std::ssize(streams);
    const at::Tensor values =
        noising ? chains.denoiser().AddNoise(y.expand({count, -1}), streams)
                : chains.Zeros(count);
    values.select(1, 0).copy_(y);
    const at::Tensor log_p = at::zeros({count}, at::kDouble);
    at::Tensor log_y_given_z;
    chains.Walk(values, [&](const Chains::Level& level, const at::Tensor& z) {
      if (level.index == 0) {
        log_y_given_z = level.LogDensity(z);
        return;
      }
      if (!noising) z.copy_(level.Sample(streams));
      if (from_noising_ > 0)
        log_p.add_(level.LogDensity(z));  // Else it cancels.
    });
    const at::Tensor log_q = chains.denoiser().NoiseLogDensity(
        chains.targets().Select(at::zeros({count}, at::kLong)), values);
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
