#include <ATen/ops/log_sigmoid.h>
#include <ATen/ops/stack.h>

#include <algorithm>
#include <boost/math/special_functions/gamma.hpp>
#include <limits>

#include "np/models/heads/bernoulli_gamma.pb.h"
#include "np/models/heads/spiked.h"

namespace np {
namespace {

class Amounts : public Spiked {
 public:
  static constexpr int kWidth = 3;

  Amounts(const std::vector<at::Tensor>& features, const Inputs& targets,
          const StepFloor& floor)
      : Spiked(targets),
        logit_(features[0]),
        shape_(Positive(features[1])),
        scale_(floor(shape_.mul(Positive(features[2]).square()), targets)
                   .div(shape_)
                   .sqrt()) {}

  at::Tensor AtSpike(const at::Tensor& y) const override { return y.eq(0); }

  at::Tensor Cdf(const at::Tensor& y) const override {
    return Dry()
        .addcmul(Wet(), shape_.igamma(y.clamp_min(0).div(scale_)))
        .where(y.ge(0), 0);
  }

  at::Tensor Mean() const override { return Wet().mul(shape_).mul(scale_); }

  at::Tensor Variance() const override {
    return Mean().mul(scale_).mul(Dry().mul(shape_).add(1));
  }

 private:
  at::Tensor Wet() const { return logit_.sigmoid(); }
  at::Tensor Dry() const { return logit_.neg().sigmoid(); }

  at::Tensor PointLogDensity(const at::Tensor& y) const override {
    CheckSupport(y, y.ge(0), "at least 0");
    const at::Tensor wet = y.gt(0);
    const at::Tensor amount = y.where(wet, 1);
    const at::Tensor scaled = amount.div(scale_);
    const at::Tensor gamma = shape_.mul(scaled.log())
                                 .sub(scaled)
                                 .sub(amount.log())
                                 .sub(shape_.lgamma());
    return gamma.add(at::log_sigmoid(logit_))
        .where(wet, at::log_sigmoid(logit_.neg()));
  }

  at::Tensor Invert(const at::Tensor& probability) const override {
    const auto amount = [](double beyond, double shape, double scale) {
      if (beyond >= 1) return 0.0;
      // No rounding may move a wet value onto the spike.
      return std::max(scale * boost::math::gamma_q_inv(shape, beyond),
                      std::numeric_limits<double>::min());
    };
    return Elementwise(amount, probability.neg().add(1).div(Wet()), shape_,
                       scale_);
  }

  at::Tensor logit_;
  at::Tensor shape_;
  at::Tensor scale_;
};

class BernoulliGammaHead : public SpikedHead<Amounts> {
 public:
  using SpikedHead::SpikedHead;

  // It starts near the guess with its negative part moved to 0.
  std::unique_ptr<Distribution> Correct(const Guess& guess,
                                        const at::Tensor& features,
                                        const Inputs& targets) const override {
    const std::vector<at::Tensor> parts = OnHost(features).unbind(2);
    const at::Tensor deviation = guess.variance.sqrt();
    const at::Tensor z = guess.mean.div(deviation).asinh();
    // A wet amount's mean in deviations: about the guess's, if that is large.
    const at::Tensor wet = z.exp().add(1).div(2);
    const at::Tensor shape = wet.square().add(0.5).mul(FactorFrom(parts[1]));
    const at::Tensor mean = wet.mul(deviation).mul(FactorFrom(parts[2]));
    return Predict(at::stack({parts[0].add(z, 2), Spiked::FeatureFor(shape),
                              Spiked::FeatureFor(mean.div(shape))},
                             2),
                   targets);
  }
};

NP_REGISTER(HeadRegistry, bernoulli_gamma, kConstruct<BernoulliGammaHead>);

}  // namespace
}  // namespace np
