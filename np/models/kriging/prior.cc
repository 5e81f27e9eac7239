#include "np/models/kriging/prior.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/eye.h>
#include <ATen/ops/full.h>
#include <ATen/ops/one_hot.h>
#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros.h>

#include <cmath>
#include <utility>

#include "np/core/device.h"
#include "np/core/random_tensor.h"

namespace np {
namespace {

// Parameters are stored divided by this, so that at a network's learning rate
// they cross their own range in a few hundred steps.
constexpr double kPace = 8;
constexpr double kSitePace = 2;
constexpr double kNetworkPace = 0.2;

// A point's effects: on its mean and the log of its noise, a shift in further
// dimensions, loadings on factors that a task shares, and then on the log of
// each Matern term's size.
constexpr int kShiftDims = 2;
constexpr int kFactors = 3;
constexpr int kMean = 0, kNoise = 1, kShift = 2, kLoading = kShift + kShiftDims,
              kSize = kLoading + kFactors;

// Beyond so many extents from the origin, trends are level.
constexpr double kTrendLimit = 4;

}  // namespace

Prior::Prior(Options options, Random random)
    : options_(std::move(options)),
      located_(options_.shape.located_dims()),
      channels_(options_.shape.channels()) {
  options_.extent.resize(located_, 1);
  extent_ = at::tensor(options_.extent, at::kDouble);
  const int scales = options_.scales;
  const int count = scales + options_.waves;
  const bool varies = options_.width > 0;
  for (int q = 0; q < count; ++q) {
    terms_.push_back(
        {located_ + varies * kShiftDims, channels_ * (q < scales ? 1 : 2)});
  }
  terms_.push_back({0, channels_ + varies * kFactors});

  const auto add = [this](const char* name, const at::Tensor& value) {
    tensors_[name] = value.div(kPace).to(at::kFloat).requires_grad_();
  };
  // The terms' lengths are spread around 3 units, a factor of 5 apart.
  const at::Tensor term = at::arange(count, at::kDouble);
  const at::Tensor log_length = term.sub((scales - 1) / 2.0)
                                    .where(term.lt(scales), 0)
                                    .mul(std::log(5))
                                    .add(std::log(3));
  add("log_rates", log_length.neg().unsqueeze(1).repeat({1, located_}));
  add("log_sizes", at::cat({log_length.sub(log_length.max()).div(2).sub(0.5),
                            at::full({1}, -0.7, at::kDouble)})
                       .repeat({channels_, 1}));
  add("log_noise", at::full({channels_}, -3.0));
  add("trend",
      at::zeros({channels_, 1 + located_ + options_.shape.covariates}));
  if (channels_ > 1) {
    add("mixing", at::eye(channels_).unsqueeze(1).repeat({1, count + 1, 1}));
  }
  if (options_.waves > 0) {
    const at::Tensor directions =
        Normals({&random, 1}, located_ * options_.waves)
            .view({located_, options_.waves});
    add("log_frequencies", at::arange(options_.waves).neg().add(0.3));
    add("directions", directions.div(directions.norm(2, 0)));
  }
  if (!varies) return;
  add("warp", at::tensor({-1.5, 0.0}).repeat({channels_, 1}));
  effects_.emplace(description_width(), options_.width, 1, kSize + count,
                   random.Fork("effects"));
  if (options_.site_effects && options_.shape.sites > 0) {
    tensors_["sites"] =
        ZeroParameter({(options_.shape.sites + 1) * channels_, kSize + count});
  }
}

int Prior::description_width() const {
  return located_ + options_.shape.covariates + channels_;
}

NamedTensors Prior::Parameters() const {
  return effects_
             ? Named({{"", tensors_}, {"effects.", effects_->Parameters()}})
             : tensors_;
}

at::Tensor Prior::Value(const char* name) const {
  return tensors_.at(name).cpu().to(at::kDouble).mul(kPace);
}

PointIndex Prior::Index() const {
  const at::Tensor metric = Value("log_rates").detach().mean(0).exp();
  return {options_.shape, ToVector(metric),
          metric.mul(extent_).argmax().item<int>()};
}

at::Tensor Prior::Trends(const at::Tensor& x) const {
  return at::cat(
      {x.slice(1, 0, located_).div(extent_).clamp(-kTrendLimit, kTrendLimit),
       x.narrow(1, located_, options_.shape.covariates)},
      1);
}

at::Tensor Prior::Effects(const Neighbourhoods& points,
                          const at::Tensor& description) const {
  at::Tensor effects =
      (*effects_)(To(effects_->device(), description)).cpu().mul(kNetworkPace);
  if (const auto sites = tensors_.find("sites"); sites != tensors_.end()) {
    const at::Tensor rows =
        points.x.select(1, -1).to(at::kLong).mul(channels_).add(points.channel);
    effects = effects.add(sites->second.cpu().index_select(0, rows), kSitePace);
  }
  return effects.to(at::kDouble);
}

void Prior::AddTerms(const Neighbourhoods& points, const at::Tensor& effects,
                     std::vector<at::Tensor>& features) const {
  const at::Tensor x = points.x.slice(1, 0, located_);
  const bool varies = effects.defined();
  at::Tensor log_sizes = Value("log_sizes").index_select(0, points.channel);
  if (varies) {
    log_sizes =
        log_sizes.add(at::constant_pad_nd(effects.slice(1, kSize), {0, 1}));
  }
  at::Tensor all_loadings = log_sizes.exp().unsqueeze(2);
  if (channels_ > 1) {
    all_loadings =
        all_loadings.mul(Value("mixing").index_select(0, points.channel));
  }
  const std::vector<at::Tensor> loadings = all_loadings.unbind(1);
  const std::vector<at::Tensor> rates = Value("log_rates").exp().unbind(0);
  const at::Tensor shift =
      varies ? effects.slice(1, kShift, kLoading) : effects;
  std::vector<at::Tensor> phases;
  if (options_.waves > 0) {
    phases = x.mm(Value("directions").mul(Value("log_frequencies").exp()))
                 .split(1, 1);
  }
  for (int q = 0; q < std::ssize(rates); ++q) {
    features.push_back(x.mul(rates[q]));
    if (varies) features.push_back(shift);
    if (q < options_.scales) {
      features.push_back(loadings[q]);
      continue;
    }
    // cos(a - b) = cos a cos b + sin a sin b.
    const at::Tensor& phase = phases[q - options_.scales];
    features.push_back(loadings[q].mul(phase.cos()));
    features.push_back(loadings[q].mul(phase.sin()));
  }
  features.push_back(loadings.back());
  if (varies) features.push_back(effects.slice(1, kLoading, kSize));
}

Prior::Posterior Prior::Condition(const Neighbourhoods& points) const {
  const int64_t targets = points.targets();
  const at::Tensor trends = Trends(points.x);
  const at::Tensor description =
      at::cat({trends, at::one_hot(points.channel, channels_)}, 1)
          .to(at::kFloat);
  at::Tensor mean = Value("trend")
                        .index_select(0, points.channel)
                        .mul(at::constant_pad_nd(trends, {1, 0}, 1))
                        .sum(1);
  at::Tensor log_noise = Value("log_noise").index_select(0, points.channel);
  at::Tensor y = points.y;
  at::Tensor effects;
  at::Tensor bend;
  at::Tensor knee;
  if (effects_) {
    effects = Effects(points, description);
    mean = mean.add(effects.select(1, kMean));
    log_noise = log_noise.add(effects.select(1, kNoise), 2);
    // Straight around the knee, and a logarithm far from it.
    const at::Tensor warp = Value("warp").index_select(0, points.channel);
    bend = warp.select(1, 0).exp();
    knee = warp.select(1, 1);
    y = y.sub(knee).mul(bend).asinh().div(bend).add(knee);
  }
  std::vector<at::Tensor> features = {
      y.sub(mean).unsqueeze(1),
      log_noise.exp().add(kVarianceFloor).unsqueeze(1)};
  AddTerms(points, effects, features);
  const Kriged kriged =
      Kriged::Solve(at::cat(features, 1), points.neighbours, terms_);

  const at::Tensor variance = kriged.moments.select(1, kVariance);
  Guess guess = {
      mean.slice(0, 0, targets).add(kriged.moments.select(1, kMeanResidual)),
      variance};
  if (effects_) {
    bend = bend.slice(0, 0, targets);
    knee = knee.slice(0, 0, targets);
    const at::Tensor angle = guess.mean.sub(knee).mul(bend).clamp(-12, 12);
    guess = {angle.sinh().div(bend).add(knee),
             variance.mul(angle.cosh().square())};
  }
  return {guess, variance.detach(), kriged.parts,
          description.slice(0, 0, targets)};
}

}  // namespace np
