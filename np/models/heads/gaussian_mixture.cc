#include "np/core/head.h"
#include "np/models/heads/gaussian_mixture.pb.h"
#include "np/models/heads/mixed_normals.h"
#include "np/models/heads/variance.h"

namespace np {
namespace {

class GaussianMixtureHead : public Head {
 public:
  GaussianMixtureHead(const GaussianMixture& options,
                      const HeadSetup& /*setup*/)
      : components_(options.components()) {}

  int width() const override { return 3 * components_; }

  std::unique_ptr<Distribution> Predict(const at::Tensor& features,
                                        const Inputs& targets) const override {
    const std::vector<at::Tensor> parts = OnHost(features).chunk(3, 2);
    return std::make_unique<MixedNormals>(parts[0], parts[1],
                                          VarianceFrom(parts[2]), targets);
  }

 private:
  int components_;
};

NP_REGISTER(HeadRegistry, gaussian_mixture, kConstruct<GaussianMixtureHead>);

}  // namespace
}  // namespace np
