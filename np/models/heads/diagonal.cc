#include <memory>

#include "np/core/gaussian.h"
#include "np/core/head.h"
#include "np/models/heads/diagonal.pb.h"
#include "np/models/heads/variance.h"

namespace np {
namespace {

class DiagonalHead : public Head {
 public:
  DiagonalHead(const Diagonal& /*options*/, const HeadSetup& setup)
      : floor_(setup) {}

  int width() const override { return 2; }

  std::unique_ptr<Distribution> Predict(const at::Tensor& features,
                                        const Inputs& targets) const override {
    return std::make_unique<DiagonalGaussian>(
        features.select(2, 0),
        floor_(VarianceFrom(features.select(2, 1)), targets), targets.Mask());
  }

  std::unique_ptr<Distribution> Correct(const Guess& guess,
                                        const at::Tensor& features,
                                        const Inputs& targets) const override {
    return std::make_unique<DiagonalGaussian>(
        guess.mean.addcmul(guess.variance.sqrt(), features.select(2, 0)),
        floor_(CorrectedVariance(guess.variance, features.select(2, 1)),
               targets),
        targets.Mask());
  }

 private:
  StepFloor floor_;
};

NP_REGISTER(HeadRegistry, diagonal, kConstruct<DiagonalHead>);

}  // namespace
}  // namespace np
