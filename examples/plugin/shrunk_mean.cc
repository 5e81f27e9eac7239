#include <memory>

#include "np/core/gaussian.h"
#include "np/core/model.h"
#include "np/core/random_tensor.h"
#include "shrunk_mean.pb.h"

namespace np {
namespace {

class ShrunkMeanModel : public Model {
 public:
  ShrunkMeanModel(const ShrunkMean& options, const Shape& /*shape*/,
                  Random /*random*/)
      : zeros_(options.zeros()) {}

  Capabilities capabilities() const override { return {}; }

  NamedTensors Parameters() const override {
    return {{"log_variance", log_variance_}};
  }

  std::unique_ptr<Distribution> Predict(const Points& context,
                                        const Inputs& targets) const override {
    // [tasks, targets, context points]
    const at::Tensor same =
        targets.channel.unsqueeze(2).eq(context.inputs.channel.unsqueeze(1));
    const at::Tensor mean =
        same.mul(context.y.unsqueeze(1)).sum(2).div(same.sum(2).add(zeros_));
    const at::Tensor variance = log_variance_.cpu().exp().add(kVarianceFloor);
    return std::make_unique<DiagonalGaussian>(mean, variance.expand_as(mean),
                                              targets.Mask());
  }

 private:
  double zeros_;
  at::Tensor log_variance_ = ZeroParameter({1});
};

NP_REGISTER(ModelRegistry, shrunk_mean, kConstruct<ShrunkMeanModel>);

}  // namespace
}  // namespace np
