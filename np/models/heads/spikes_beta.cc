#include <ATen/ops/stack.h>

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <limits>

#include "np/models/heads/spiked.h"
#include "np/models/heads/spikes_beta.pb.h"

namespace np {
namespace {

class Fractions : public Spiked {
 public:
  static constexpr int kWidth = 5;

  Fractions(const std::vector<at::Tensor>& features, const Inputs& targets,
            const StepFloor& floor)
      : Spiked(targets),
        log_shares_(
            at::stack({features[kZero], features[kOne], features[kBetween]})
                .log_softmax(0)),
        alpha_(Positive(features[3])),
        beta_(Positive(features[4])) {
    // The variance is m (1 - m) / (alpha + beta + 1), at the mean m. Shrinking
    // both widens it, as far as that mean allows.
    const at::Tensor sum = alpha_.add(beta_);
    const at::Tensor spread = alpha_.mul(beta_).div(sum.square());
    const at::Tensor shrink = spread.div(floor(spread.div(sum.add(1)), targets))
                                  .sub(1)
                                  .maximum(sum.clamp_max(1))
                                  .div(sum);
    alpha_ = alpha_.mul(shrink);
    beta_ = beta_.mul(shrink);
  }

  at::Tensor AtSpike(const at::Tensor& y) const override {
    return y.eq(0).logical_or(y.eq(1));
  }

  at::Tensor Cdf(const at::Tensor& y) const override {
    const auto below = [](double a, double b, double x) {
      return boost::math::ibeta(a, b, x);
    };
    return Share(kZero)
        .addcmul(Share(kBetween),
                 Elementwise(below, alpha_, beta_, y.clamp(0, 1)))
        .where(y.lt(1), 1)
        .where(y.ge(0), 0);
  }

  at::Tensor Mean() const override { return Share(kOne).add(MeanBetween()); }

  at::Tensor Variance() const override {
    return Share(kOne)
        .addcmul(MeanBetween(), alpha_.add(1).div(alpha_.add(beta_).add(1)))
        .sub(Mean().square())
        .clamp_min(0);
  }

 private:
  enum Part { kZero, kOne, kBetween };

  at::Tensor Share(Part part) const { return log_shares_[part].exp(); }

  at::Tensor MeanBetween() const {
    return Share(kBetween).mul(alpha_).div(alpha_.add(beta_));
  }

  at::Tensor PointLogDensity(const at::Tensor& y) const override {
    CheckSupport(y, y.ge(0).logical_and(y.le(1)), "from 0 to 1");
    const at::Tensor x = y.where(y.gt(0).logical_and(y.lt(1)), 0.5);
    return log_shares_[kBetween]
        .add(alpha_.add(beta_).lgamma())
        .sub(alpha_.lgamma())
        .sub(beta_.lgamma())
        .addcmul(alpha_.sub(1), x.log())
        .addcmul(beta_.sub(1), x.neg().log1p())
        .where(y.gt(0), log_shares_[kZero])
        .where(y.lt(1), log_shares_[kOne]);
  }

  at::Tensor Invert(const at::Tensor& probability) const override {
    const auto fraction = [](double a, double b, double p) -> double {
      if (p <= 0 || p > 1) return p > 1;
      // No rounding may move a value between the spikes onto one.
      using Limits = std::numeric_limits<double>;
      return std::clamp(boost::math::ibeta_inv(a, b, p), Limits::min(),
                        1 - Limits::epsilon());
    };
    return Elementwise(fraction, alpha_, beta_,
                       probability.sub(Share(kZero)).div(Share(kBetween)));
  }

  at::Tensor log_shares_;  // [Part, B, N]
  at::Tensor alpha_;
  at::Tensor beta_;
};

class SpikesBetaHead : public SpikedHead<Fractions> {
 public:
  using SpikedHead::SpikedHead;

  // The Beta starts at about the guess's moments, and the spikes start rare.
  std::unique_ptr<Distribution> Correct(const Guess& guess,
                                        const at::Tensor& features,
                                        const Inputs& targets) const override {
    std::vector<at::Tensor> parts = OnHost(features).unbind(2);
    const at::Tensor mean = guess.mean.clamp(0.005, 0.995);
    const at::Tensor rest = mean.neg().add(1);
    const at::Tensor sum =
        mean.mul(rest).div(guess.variance).add(1).mul(FactorFrom(parts[3]));
    parts[2] = parts[2].add(3);
    parts[3] = Spiked::FeatureFor(sum.mul(mean).mul(FactorFrom(parts[4])));
    parts[4] = Spiked::FeatureFor(sum.mul(rest));
    return Predict(at::stack(parts, 2), targets);
  }
};

NP_REGISTER(HeadRegistry, spikes_beta, kConstruct<SpikesBetaHead>);

}  // namespace
}  // namespace np
