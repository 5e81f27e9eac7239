#include <ATen/ops/zeros.h>

#include "np/core/gaussian.h"
#include "np/core/model.h"
#include "np/models/heads/variance.h"
#include "np/models/trivial.pb.h"

namespace np {
namespace {

class TrivialModel : public Model {
 public:
  TrivialModel(const Trivial& /*options*/, const Shape& shape,
               Random /*random*/)
      : moments_(at::zeros({shape.outputs, 2}).requires_grad_()) {}

  Capabilities capabilities() const override { return {}; }

  NamedTensors Parameters() const override { return {{"moments", moments_}}; }

  std::unique_ptr<Distribution> Predict(const Points& /*context*/,
                                        const Inputs& targets) const override {
    const at::Tensor own = moments_.cpu().index({targets.channel.clamp_min(0)});
    return std::make_unique<DiagonalGaussian>(
        own.select(2, 0), VarianceFrom(own.select(2, 1)), targets.Mask());
  }

 private:
  at::Tensor moments_;
};

NP_REGISTER(ModelRegistry, trivial, kConstruct<TrivialModel>);

}  // namespace
}  // namespace np
