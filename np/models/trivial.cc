#include <ATen/ops/index.h>

#include <utility>

#include "np/core/device.h"
#include "np/core/random_tensor.h"
#include "np/models/composed.h"
#include "np/models/trivial.pb.h"

namespace np {
namespace {

class TrivialModel : public Model {
 public:
  TrivialModel(const Shape& shape, std::unique_ptr<Head> head)
      : head_(std::move(head)),
        features_(ZeroParameter({shape.outputs, head_->width()})) {}

  Capabilities capabilities() const override {
    return {.real_line = head_->real_line()};
  }

  NamedTensors Parameters() const override {
    return Named(
        {{"", {{"features", features_}}}, {"head.", head_->Parameters()}});
  }

  std::unique_ptr<Distribution> Predict(const Points& /*context*/,
                                        const Inputs& targets) const override {
    const at::Tensor channel = To(features_.device(), targets.channel);
    return head_->Predict(features_.index({channel.clamp_min(0)}), targets);
  }

 private:
  std::unique_ptr<Head> head_;
  at::Tensor features_;
};

ModelRegistry::Created CreateTrivial(const Trivial& options, const Shape& shape,
                                     Random random) {
  ABSL_ASSIGN_OR_RETURN(
      auto head, CreateHead(options.head(), shape, kDefaultResolution, random));
  return std::make_unique<TrivialModel>(shape, std::move(head));
}

NP_REGISTER(ModelRegistry, trivial, CreateTrivial);

}  // namespace
}  // namespace np
