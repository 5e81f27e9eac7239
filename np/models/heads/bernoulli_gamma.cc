#include <ATen/ops/log_sigmoid.h>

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

  Amounts(const std::vector<at::Tensor>& features, const Inputs& targets)
      : Spiked(targets),
        logit_(features[0]),
        shape_(Positive(features[1])),
        scale_(Positive(features[2])) {}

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

NP_REGISTER(HeadRegistry, bernoulli_gamma, kConstruct<SpikedHead<Amounts>>);

}  // namespace
}  // namespace np
