#include <memory>
#include <utility>

#include "np/core/head.h"
#include "np/core/model.h"
#include "np/models/conv_np.pb.h"
#include "np/models/heads/low_rank.pb.h"
#include "np/models/layers/conv_network.h"

namespace np {
namespace {

class IncrementalConditioner : public Conditioner {
 public:
  IncrementalConditioner(NetworkState state, const Head& head)
      : state_(std::move(state)), head_(head) {}

  void Observe(const Points& points) override { state_.Observe(points); }

  std::unique_ptr<Distribution> Predict(const Inputs& targets) override {
    return head_.Predict(state_.Features(targets), targets);
  }

  std::unique_ptr<Conditioner> Select(const at::Tensor& indices) override {
    return std::make_unique<IncrementalConditioner>(state_.Select(indices),
                                                    head_);
  }

 private:
  NetworkState state_;
  const Head& head_;
};

class ConvNp : public Model {
 public:
  ConvNp(Architecture architecture, std::unique_ptr<Head> head, Random random)
      : network_(std::move(architecture), random), head_(std::move(head)) {}

  Capabilities capabilities() const override { return {.max_input_dims = 2}; }

  std::unique_ptr<Distribution> Predict(const Points& context,
                                        const Inputs& targets) const override {
    return head_->Predict(network_.Features(context, targets), targets);
  }

  std::unique_ptr<Conditioner> Condition(const Points& context) const override {
    if (!network_.tuned()) return Model::Condition(context);
    NetworkState state = network_.Open(context.inputs.tasks());
    state.Observe(context);
    return std::make_unique<IncrementalConditioner>(std::move(state), *head_);
  }

  NamedTensors Parameters() const override {
    NamedTensors parameters = network_.weights().Named();
    parameters.merge(WithPrefix("head.", head_->Parameters()));
    return parameters;
  }

 private:
  ConvNetwork network_;
  std::unique_ptr<Head> head_;
};

ModelRegistry::Created CreateConvNp(const ConvNetworkOptions& network,
                                    const HeadConfig& head_config,
                                    const Shape& shape, Random random) {
  ABSL_ASSIGN_OR_RETURN(
      std::unique_ptr<Head> head,
      HeadRegistry::Create(head_config,
                           {.input_dims = shape.input_dims,
                            .resolution = 1 / network.points_per_unit(),
                            .random = random.Fork("head")}));
  ABSL_ASSIGN_OR_RETURN(Architecture architecture,
                        Architecture::Create(network, shape, head->width()));
  return std::make_unique<ConvNp>(std::move(architecture), std::move(head),
                                  random.Fork("network"));
}

ModelRegistry::Created CreateConvCnp(const ConvCnp& options, const Shape& shape,
                                     Random random) {
  return CreateConvNp(options.network(), options.head(), shape, random);
}

ModelRegistry::Created CreateConvGnp(const ConvGnp& options, const Shape& shape,
                                     Random random) {
  HeadConfig head;
  head.MutableExtension(low_rank)->set_rank(options.rank());
  head.MutableExtension(low_rank)->set_waves(options.waves());
  return CreateConvNp(options.network(), head, shape, random);
}

NP_REGISTER(ModelRegistry, conv_cnp, CreateConvCnp);
NP_REGISTER(ModelRegistry, conv_gnp, CreateConvGnp);

}  // namespace
}  // namespace np
