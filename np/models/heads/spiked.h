// What heads share whose values have spikes or bounds.

#ifndef NP_MODELS_HEADS_SPIKED_H_
#define NP_MODELS_HEADS_SPIKED_H_

#include <memory>
#include <vector>

#include "absl/functional/function_ref.h"
#include "np/core/head.h"
#include "np/models/heads/independent.h"
#include "np/models/heads/variance.h"

namespace np {

// Its subclasses give their quantiles, and are sampled through them.
class Spiked : public Independent {
 public:
  at::Tensor Sample(Streams streams) const final;
  at::Tensor Quantile(double probability) const final;

  // About the feature that gives a shape or a scale this value.
  static at::Tensor FeatureFor(const at::Tensor& value);

 protected:
  using Independent::Independent;

  // A parameter such as a shape or a scale.
  static at::Tensor Positive(const at::Tensor& feature);

  // function(a, b, c) for each element, after broadcasting. No gradients flow.
  static at::Tensor Elementwise(
      absl::FunctionRef<double(double, double, double)> function,
      const at::Tensor& a, const at::Tensor& b, const at::Tensor& c);

 private:
  virtual at::Tensor Invert(const at::Tensor& probability) const = 0;
};

// For a Prediction that is made from its kWidth features, each [B, N].
template <typename Prediction>
class SpikedHead : public Head {
 public:
  SpikedHead(const auto& /*options*/, const HeadSetup& setup) : floor_(setup) {}

  int width() const override { return Prediction::kWidth; }
  bool real_line() const override { return false; }

  std::unique_ptr<Distribution> Predict(const at::Tensor& features,
                                        const Inputs& targets) const override {
    return std::make_unique<Prediction>(OnHost(features).unbind(2), targets,
                                        floor_);
  }

 private:
  StepFloor floor_;
};

}  // namespace np

#endif  // NP_MODELS_HEADS_SPIKED_H_
