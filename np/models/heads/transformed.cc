#include <ATen/ops/ones_like.h>
#include <ATen/ops/zeros_like.h>

#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "np/core/gaussian.h"
#include "np/core/head.h"
#include "np/models/heads/mixed_normals.h"
#include "np/models/heads/transformed.pb.h"

namespace np {
namespace {

// An increasing map from the real line onto (lower, upper).
struct Bijection {
  bool bounded() const { return std::isfinite(upper); }

  // Rounding never takes it to a bound.
  at::Tensor Forward(const at::Tensor& z) const {
    return (bounded() ? z.sigmoid().mul(upper - lower) : z.exp())
        .add(lower)
        .clamp(std::nextafter(lower, upper), std::nextafter(upper, lower));
  }

  at::Tensor Inverse(const at::Tensor& y) const {
    return y.sub(lower).log().sub(LogRoomAbove(y));
  }

  // log dz / dy.
  at::Tensor LogSlope(const at::Tensor& y) const {
    return y.sub(lower)
        .log()
        .add(LogRoomAbove(y))
        .neg()
        .add(bounded() ? std::log(upper - lower) : 0);
  }

  at::Tensor LogRoomAbove(const at::Tensor& y) const {
    return bounded() ? y.neg().add(upper).log() : at::zeros_like(y);
  }

  // The moments of y where z is normal.
  Components Moments(const Components& z) const {
    if (!bounded()) {
      const at::Tensor mean = z.means.add(z.variances, 0.5).exp();
      return {z.weights, mean.add(lower),
              mean.square().mul(z.variances.expm1())};
    }
    // The trapezoidal rule, about the median so that no digits cancel.
    constexpr int kSteps = 16;  // In a standard deviation.
    const at::Tensor deviation = z.variances.sqrt();
    const at::Tensor median = Forward(z.means);
    const at::Tensor first = at::zeros_like(median);
    const at::Tensor second = at::zeros_like(median);
    for (int i = -8 * kSteps; i <= 8 * kSteps; ++i) {
      const double t = 1.0 * i / kSteps;
      const double weight = std::exp(-t * t / 2) / std::sqrt(2 * M_PI) / kSteps;
      const at::Tensor offset = Forward(z.means.add(deviation, t)).sub(median);
      first.add_(offset, weight);
      second.addcmul_(offset, offset, weight);
    }
    return {z.weights, median.add(first), second.sub(first.square())};
  }

  double lower;
  double upper;
};

class Mapped : public Distribution {
 public:
  Mapped(std::unique_ptr<Distribution> inner, Bijection map, at::Tensor mask)
      : inner_(std::move(inner)), map_(map), mask_(std::move(mask)) {}

  at::Tensor Sample(Streams streams) const override {
    return map_.Forward(inner_->Sample(streams));
  }

  at::Tensor MarginalLogDensity(const at::Tensor& y) const override {
    const at::Tensor inside = Checked(y, mask_);
    return inner_->MarginalLogDensity(map_.Inverse(inside))
        .add(map_.LogSlope(inside));
  }

  at::Tensor Cdf(const at::Tensor& y) const override {
    return inner_->Cdf(map_.Inverse(y.clamp(map_.lower, map_.upper)));
  }

  at::Tensor Mean() const override { return Moments().Mean(); }
  at::Tensor Variance() const override { return Moments().Variance(); }

  at::Tensor Quantile(double probability) const override {
    return map_.Forward(inner_->Quantile(probability));
  }

 private:
  at::Tensor LogDensities(const at::Tensor& y) const override {
    const at::Tensor mask = mask_.unsqueeze(1);
    const at::Tensor inside = Checked(y, mask);
    return inner_->LogDensity(map_.Inverse(inside))
        .add(map_.LogSlope(inside).where(mask, 0).sum(2));
  }

  at::Tensor Checked(const at::Tensor& y, const at::Tensor& mask) const {
    at::Tensor values = y.where(mask, map_.Forward(at::zeros_like(y)));
    CheckSupport(values,
                 values.gt(map_.lower).logical_and(values.lt(map_.upper)),
                 absl::StrCat("above ", map_.lower, " and below ", map_.upper));
    return values;
  }

  Components Moments() const {
    if (const auto* mixture = dynamic_cast<const MixedNormals*>(inner_.get())) {
      return map_.Moments(mixture->components());
    }
    TORCH_CHECK(dynamic_cast<const Gaussian*>(inner_.get()) != nullptr,
                "[np.transformed] has moments only over Gaussians");
    const at::Tensor mean = inner_->Mean().unsqueeze(2);
    return map_.Moments(
        {at::ones_like(mean), mean, inner_->Variance().unsqueeze(2)});
  }

  std::unique_ptr<Distribution> inner_;
  Bijection map_;
  at::Tensor mask_;
};

class TransformedHead : public Head {
 public:
  TransformedHead(std::unique_ptr<Head> inner, Bijection map)
      : inner_(std::move(inner)), map_(map) {}

  int width() const override { return inner_->width(); }
  NamedTensors Parameters() const override { return inner_->Parameters(); }
  bool real_line() const override { return false; }

  std::unique_ptr<Distribution> Predict(const at::Tensor& features,
                                        const Inputs& targets) const override {
    return std::make_unique<Mapped>(inner_->Predict(features, targets), map_,
                                    targets.Mask());
  }

 private:
  std::unique_ptr<Head> inner_;
  Bijection map_;
};

HeadRegistry::Created CreateTransformed(const Transformed& options,
                                        const HeadSetup& setup) {
  if (options.lower() >= options.upper()) {
    return absl::InvalidArgumentError("lower must be below upper");
  }
  HeadSetup unrounded = setup;
  unrounded.steps.clear();
  ABSL_ASSIGN_OR_RETURN(auto inner,
                        HeadRegistry::Create(options.head(), unrounded));
  if (!inner->real_line()) {
    return absl::InvalidArgumentError(
        "[np.transformed] needs a head with a density on the whole real line");
  }
  return std::make_unique<TransformedHead>(
      std::move(inner), Bijection{options.lower(), options.upper()});
}

NP_REGISTER(HeadRegistry, transformed, CreateTransformed);

}  // namespace
}  // namespace np
