#include <ATen/ops/empty.h>
#include <ATen/ops/full.h>
#include <ATen/ops/zeros.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "np/core/deployment.h"
#include "np/core/parallel.h"
#include "np/core/requirements.h"
#include "np/deploy/chain_runner.h"
#include "np/deploy/denoising.pb.h"

namespace np {
namespace {

class DenoisingDeployment : public Deployment {
 public:
  explicit DenoisingDeployment(const Denoising& options)
      : from_model_(options.model_chains()),
        from_noising_(options.noising_chains()),
        blocks_(options.blocks().begin(), options.blocks().end()) {}

  absl::Status Check(const Model& model) const override {
    ABSL_RETURN_IF_ERROR(RequireDenoiser(model));
    const Denoiser& denoiser = *model.denoiser();
    if (std::ssize(blocks_) > denoiser.levels()) {
      return absl::InvalidArgumentError(
          absl::StrCat("it has blocks for ", blocks_.size(),
                       " layers, and the model has ", denoiser.levels()));
    }
    if (denoiser.auxiliary_points() > 0 && (from_noising_ > 0 || InBlocks())) {
      return absl::InvalidArgumentError(
          "with auxiliary points it needs noising_chains: 0, and no blocks");
    }
    return absl::OkStatus();
  }

  std::string Describe() const override {
    const std::string estimator =
        from_noising_ == 0 ? absl::StrCat("thesis estimator, S = ", from_model_)
        : from_model_ == 0
            ? absl::StrCat("importance estimator, S = ", from_noising_)
            : absl::StrCat("combined estimator, S = ", from_model_, " + ",
                           from_noising_);
    return InBlocks() ? absl::StrCat(estimator, ", blocks ",
                                     absl::StrJoin(blocks_, ", "))
                      : estimator;
  }

  std::string_view DefaultObjective(const Model& /*model*/) const override {
    return InBlocks() ? "np.partial_level_likelihood" : "";
  }

  at::Tensor LogLikelihood(const Model& model, const Task& task,
                           Streams streams) const override {
    at::Tensor estimates = at::empty({std::ssize(streams)}, at::kDouble);
    ParallelEach(std::ssize(streams), [&](int64_t b) {
      const ChainRunner runner =
          Runner(model, task.context, task.targets.inputs, streams, b);
      const auto log_sum = [&](bool noising, int64_t count) {
        const at::Tensor sums = at::empty({runner.Groups(count)}, at::kDouble);
        runner.ForEachGroup(count, streams[b].Fork(noising),
                            [&](int64_t i, int64_t /*first*/, Streams own) {
                              sums[i] =
                                  LogTerms(*model.denoiser(), runner,
                                           task.targets.y[b], noising, own)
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
      const ChainRunner runner = Runner(model, context, targets, streams, b);
      runner.ForEachGroup(
          samples, streams[b], [&](int64_t /*i*/, int64_t first, Streams own) {
            const ChainRunner::Group group = runner.Zeros(std::ssize(own));
            runner.Walk(group,
                        [&](const ChainRunner::Step& step) { step.Draw(own); });
            all[b].narrow(0, first, std::ssize(own)).copy_(group.clean);
          });
    });
    return all;
  }

 private:
  bool InBlocks() const {
    return std::ranges::any_of(blocks_, [](int count) { return count > 1; });
  }

  ChainRunner Runner(const Model& model, const Points& context,
                     const Inputs& targets, Streams streams,
                     int64_t task) const {
    const at::Tensor index = at::full({1}, task, at::kLong);
    return {model, context.Select(index), targets.Select(index), blocks_,
            streams[task]};
  }

  // With z the noisy levels, m chains from the model's p(z) and n from the
  // noising process q(z | y), the balance heuristic estimates p(y) by the sum
  // over all chains of
  //
  //   p(y | z) p(z) / (m p(z) + n q(z | y)).
  //
  // This gives the logs of those terms for one group of chains.
  at::Tensor LogTerms(const Denoiser& denoiser, const ChainRunner& runner,
                      const at::Tensor& y, bool noising,
                      Streams streams) const {
    ChainRunner::Group group = runner.Zeros(std::ssize(streams));
    group.clean.copy_(y);
    if (noising) {
      group.chains =
          denoiser.AddNoise({group.chains.inputs, group.clean}, streams);
    }

    const at::Tensor log_p = at::zeros({std::ssize(streams)}, at::kDouble);
    const at::Tensor log_y_given_z = log_p.clone();
    runner.Walk(group, [&](const ChainRunner::Step& step) {
      if (step.level == 0) {
        log_y_given_z.add_(step.LogDensity());
        return;
      }
      if (!noising) step.Draw(streams);
      if (from_noising_ > 0) log_p.add_(step.LogDensity());
    });
    // Without noising chains p(z) cancels.
    if (from_noising_ == 0) return log_y_given_z.sub(std::log(from_model_));
    const at::Tensor log_q = denoiser.NoiseLogDensity(group.chains);
    return log_y_given_z.add(log_p).sub(
        log_p.add(std::log(from_model_))
            .logaddexp(log_q.add(std::log(from_noising_))));
  }

  int64_t from_model_;
  int64_t from_noising_;
  std::vector<int> blocks_;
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
