#include <ATen/ops/log_sigmoid.h>

#include "np/models/heads/bernoulli.pb.h"
#include "np/models/heads/spiked.h"

namespace np {
namespace {

class Coins : public Spiked {
 public:
  static constexpr int kWidth = 1;

  Coins(const std::vector<at::Tensor>& features, const Inputs& targets,
        const StepFloor& /*floor*/)
      : Spiked(targets), logit_(features[0]) {}

  at::Tensor Cdf(const at::Tensor& y) const override {
    return Zero().where(y.lt(1), 1).where(y.ge(0), 0);
  }
  at::Tensor AtSpike(const at::Tensor& y) const override {
    return y.eq(0).logical_or(y.eq(1));
  }
  at::Tensor Mean() const override { return logit_.sigmoid(); }
  at::Tensor Variance() const override { return Mean().mul(Zero()); }

 private:
  at::Tensor Zero() const { return logit_.neg().sigmoid(); }

  at::Tensor PointLogDensity(const at::Tensor& y) const override {
    CheckSupport(y, AtSpike(y), "0 or 1");
    return at::log_sigmoid(logit_.mul(y.mul(2).sub(1)));
  }

  at::Tensor Invert(const at::Tensor& probability) const override {
    return probability.gt(Zero()).to(at::kDouble);
  }

  at::Tensor logit_;
};

NP_REGISTER(HeadRegistry, bernoulli, kConstruct<SpikedHead<Coins>>);

}  // namespace
}  // namespace np
