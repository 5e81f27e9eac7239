#include <ATen/ops/arange.h>

#include "np/core/head.h"
#include "np/models/heads/gaussian_mixture.pb.h"
#include "np/models/heads/mixed_normals.h"
#include "np/models/heads/variance.h"

namespace np {
namespace {

class GaussianMixtureHead : public Head {
 public:
  GaussianMixtureHead(const GaussianMixture& options, const HeadSetup& setup)
      : components_(options.components()), floor_(setup) {}

  int width() const override { return 3 * components_; }

  std::unique_ptr<Distribution> Predict(const at::Tensor& features,
                                        const Inputs& targets) const override {
    const std::vector<at::Tensor> parts = features.to(at::kDouble).chunk(3, 2);
    return std::make_unique<MixedNormals>(
        parts[0], parts[1], floor_(VarianceFrom(parts[2]), targets), targets);
  }

  std::unique_ptr<Distribution> Correct(const Guess& guess,
                                        const at::Tensor& features,
                                        const Inputs& targets) const override {
    const std::vector<at::Tensor> parts = OnHost(features).chunk(3, 2);
    // The components start ever wider and rarer, so that they learn apart.
    const at::Tensor rank = at::arange(components_, at::kDouble);
    const at::Tensor variance = guess.variance.unsqueeze(2);
    return std::make_unique<MixedNormals>(
        parts[0].sub(rank),
        guess.mean.unsqueeze(2).addcmul(variance.sqrt(), parts[1]),
        floor_(CorrectedVariance(variance, parts[2].add(rank.sub(0.6), 0.4)),
               targets),
        targets);
  }

 private:
  int components_;
  StepFloor floor_;
};

NP_REGISTER(HeadRegistry, gaussian_mixture, kConstruct<GaussianMixtureHead>);

}  // namespace
}  // namespace np
