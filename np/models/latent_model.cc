#include "np/models/latent_model.h"

#include <ATen/ops/empty.h>
#include <ATen/ops/full_like.h>
#include <ATen/ops/softplus.h>
#include <ATen/ops/zeros.h>

#include <cmath>
#include <utility>

#include "np/core/mixtures.h"

namespace np {
namespace {

// The mean of each task's S predictions.
class EqualMixture : public Distribution {
 public:
  EqualMixture(std::unique_ptr<Distribution> parts, int64_t count)
      : parts_(std::move(parts)), count_(count) {}

  at::Tensor Sample(Streams streams) const override {
    const int64_t tasks = parts_->Mean().size(0) / count_;
    const int64_t samples = std::ssize(streams) / tasks;
    std::vector<Random> for_each_part;
    for (int64_t i = 0; i < tasks * count_; ++i) {
      const Streams own = streams.subspan(i / count_ * samples, samples);
      for_each_part.append_range(own);
    }
    const at::Tensor chosen = at::empty({tasks, samples, 1, 1}, at::kLong);
    int64_t* choice = chosen.data_ptr<int64_t>();
    for (const Random& stream : streams) {
      *choice++ = stream.Fork("part").Integer(0, count_ - 1);
    }
    return ByTask(parts_->Sample(for_each_part))
        .take_along_dim(chosen, 3)
        .squeeze(3);
  }

  at::Tensor MarginalLogDensity(const at::Tensor& y) const override {
    return LogMean(parts_->MarginalLogDensity(ByPart(y)));
  }

  at::Tensor Cdf(const at::Tensor& y) const override {
    return ByTask(parts_->Cdf(ByPart(y))).mean(-1);
  }

  at::Tensor Mean() const override { return ByTask(parts_->Mean()).mean(-1); }

  at::Tensor Variance() const override {
    const at::Tensor means = ByTask(parts_->Mean());
    return Components{at::full_like(means, 1.0 / count_), means,
                      ByTask(parts_->Variance())}
        .Variance();
  }

  at::Tensor Quantile(double probability) const override {
    return MixtureQuantile(*this, probability,
                           ByTask(parts_->Quantile(probability)));
  }

  at::Tensor AtSpike(const at::Tensor& y) const override {
    return ByTask(parts_->AtSpike(ByPart(y))).any(-1);
  }

 private:
  at::Tensor LogDensities(const at::Tensor& y) const override {
    return LogMean(parts_->LogDensity(ByPart(y)));
  }

  at::Tensor ByPart(const at::Tensor& y) const {
    return y.repeat_interleave(count_, 0);
  }

  // [B * S, ...] -> [B, ..., S].
  at::Tensor ByTask(const at::Tensor& values) const {
    return values.unflatten(0, {values.size(0) / count_, count_})
        .movedim(1, -1);
  }

  at::Tensor LogMean(const at::Tensor& logs) const {
    return ByTask(logs).logsumexp(-1).sub(std::log(count_));
  }

  std::unique_ptr<Distribution> parts_;
  int64_t count_;
};

at::Tensor Total(const at::Tensor& terms, const at::Tensor& counted) {
  return terms.mul(counted).sum({2, 3}, /*keepdim=*/false, at::kDouble).cpu();
}

}  // namespace

Belief::Belief(const at::Tensor& features) {
  const std::vector<at::Tensor> halves = features.unsqueeze(1).chunk(2, 3);
  mean = halves[0];
  deviation = at::softplus(halves[1]).add(kVarianceFloor).sqrt();
}

at::Tensor Beliefs::LogRatio(const at::Tensor& noise) const {
  if (!counted.defined()) {
    return at::zeros(noise.sizes().slice(0, 2), at::kDouble);
  }
  const at::Tensor ratio = proposal.deviation.div(prior.deviation);
  const at::Tensor under_prior =
      proposal.mean.sub(prior.mean).div(prior.deviation).addcmul(ratio, noise);
  return Total(ratio.log().add(noise.square().sub(under_prior.square()), 0.5),
               counted);
}

at::Tensor Beliefs::Divergence() const {
  if (!counted.defined()) return at::zeros({prior.mean.size(0)}, at::kDouble);
  const at::Tensor ratio = proposal.deviation.div(prior.deviation);
  const at::Tensor shift = proposal.mean.sub(prior.mean).div(prior.deviation);
  return Total(
             ratio.square().sub(1).add(shift.square()).div(2).sub(ratio.log()),
             counted)
      .squeeze(1);
}

std::unique_ptr<Distribution> LatentModel::Predict(
    const Points& context, const Inputs& targets) const {
  return Mix(Draw(context, nullptr, targets, FixedStreams(targets.tasks())));
}

std::vector<Random> LatentModel::FixedStreams(int64_t tasks) const {
  return ForkEach(std::vector(tasks, Random(0).Fork("latent")), 0, samples_);
}

std::unique_ptr<Distribution> LatentModel::Mix(LatentDraws draws) const {
  return std::make_unique<EqualMixture>(std::move(draws.prediction), samples_);
}

Inputs Repeated(const Inputs& inputs, int64_t times) {
  return {inputs.x.repeat_interleave(times, 0),
          inputs.channel.repeat_interleave(times, 0)};
}

}  // namespace np
