#include <memory>

#include "np/core/gaussian.h"
#include "np/core/head.h"
#include "np/models/heads/diagonal.pb.h"
#include "np/models/heads/variance.h"

namespace np {
namespace {

class DiagonalHead : public Head {
 public:
  DiagonalHead(const Diagonal& /*options*/, const HeadSetup& /*setup*/) {}

  int width() const override { return 2; }

  std::unique_ptr<Distribution> Predict(const at::Tensor& features,
                                        const Inputs& targets) const override {
    return std::make_unique<DiagonalGaussian>(
        features.select(2, 0), VarianceFrom(features.select(2, 1)),
        targets.Mask());
  }
};

NP_REGISTER(HeadRegistry, diagonal, kConstruct<DiagonalHead>);

}  // namespace
}  // namespace np
