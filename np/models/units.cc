#include "np/models/units.h"

#include <utility>

namespace np {
namespace {

class Rescaled : public Distribution {
 public:
  Rescaled(std::unique_ptr<Distribution> inner, Units units, at::Tensor mask)
      : inner_(std::move(inner)),
        units_(std::move(units)),
        mask_(std::move(mask)) {}

  at::Tensor Sample(Streams streams) const override {
    return units_.Repeated().Out(inner_->Sample(streams));
  }
  at::Tensor MarginalLogDensity(const at::Tensor& y) const override {
    const at::Tensor inside = units_.In(y);
    return inner_->MarginalLogDensity(inside).sub(
        LogJacobian(inside, units_.scale));
  }
  at::Tensor Cdf(const at::Tensor& y) const override {
    return inner_->Cdf(units_.In(y));
  }
  at::Tensor Mean() const override { return units_.Out(inner_->Mean()); }
  at::Tensor Variance() const override {
    return inner_->Variance().mul(units_.scale.square());
  }
  at::Tensor Quantile(double probability) const override {
    return units_.Out(inner_->Quantile(probability));
  }
  at::Tensor AtSpike(const at::Tensor& y) const override {
    return inner_->AtSpike(units_.In(y));
  }

 private:
  at::Tensor LogDensities(const at::Tensor& y) const override {
    const at::Tensor inside = units_.Repeated().In(y);
    return inner_->LogDensity(inside).sub(
        LogJacobian(inside, units_.scale.where(mask_, 1).unsqueeze(1)).sum(2));
  }

  // A spike's probability has no unit.
  at::Tensor LogJacobian(const at::Tensor& inside,
                         const at::Tensor& scale) const {
    return scale.log().mul(inner_->AtSpike(inside).logical_not());
  }

  std::unique_ptr<Distribution> inner_;
  Units units_;  // [B, N]
  at::Tensor mask_;
};

}  // namespace

std::unique_ptr<Distribution> InOuterUnits(std::unique_ptr<Distribution> inner,
                                           Units units, at::Tensor mask) {
  return std::make_unique<Rescaled>(std::move(inner), std::move(units),
                                    std::move(mask));
}

}  // namespace np
