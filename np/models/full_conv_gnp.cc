#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/eye.h>

#include <utility>

#include "np/core/device.h"
#include "np/core/gaussian.h"
#include "np/core/model.h"
#include "np/models/full_conv_gnp.pb.h"
#include "np/models/heads/variance.h"
#include "np/models/layers/conv_network.h"
#include "np/models/layers/windows.h"

namespace np {
namespace {

// Keeps the covariance, a sum over all cells, small at the start.
constexpr double kRootScale = 0.1;

at::Tensor OnDiagonal(const at::Tensor& x) { return x.repeat({1, 1, 2}); }

class FullConvGnpModel : public Model {
 public:
  FullConvGnpModel(Architecture line, Architecture square, Random random)
      : line_(std::move(line), random.Fork("line")),
        square_(std::move(square), random.Fork("square")) {}

  Capabilities capabilities() const override { return {.max_input_dims = 1}; }

  NamedTensors Parameters() const override {
    return Named(
        {{"line.", line_.Parameters()}, {"square.", square_.Parameters()}});
  }

  std::unique_ptr<Distribution> Predict(const Points& context,
                                        const Inputs& targets) const override {
    const at::Tensor features = line_.Predict(context, targets);
    return std::make_unique<LowRankGaussian>(
        features.select(2, 0), VarianceFrom(features.select(2, 1)),
        Factor(context, targets), targets.Mask());
  }

 private:
  // The U-Net gives a matrix Z, and the covariance on the lattice is Z Z'. With
  // the decoder's weights W at the targets, W Z is a factor of theirs.
  at::Tensor Factor(const Points& context, const Inputs& targets) const {
    const Architecture& architecture = square_.architecture();
    const NetworkWeights& weights = square_.weights();
    const Lattice& lattice = architecture.lattice;
    const Box all = lattice.Bounds(0);
    const at::Tensor encoded = Window(
        PlainEncode(
            lattice, weights,
            {{OnDiagonal(context.inputs.x), context.inputs.channel}, context.y},
            all),
        all);
    const at::Tensor identity = at::eye(all.x.size(), encoded.options())
                                    .expand({targets.tasks(), 1, -1, -1});
    const Patch last =
        square_.UNet({at::cat({encoded, identity}, 1), all},
                     BoxesNeeded(architecture, all, targets.tasks()));
    // [B, cells x outputs, cells x outputs]
    const at::Tensor root = CellFeatures(weights, last)
                                .unflatten(3, {architecture.shape.outputs, -1})
                                .transpose(2, 3)
                                .flatten(3)
                                .flatten(1, 2);
    const at::Tensor is_output =
        targets.channel.unsqueeze(2).eq(at::arange(architecture.shape.outputs));
    return AxisWeights(lattice, OnDiagonal(targets.x), all,
                       weights.decoder_log_scale, root.device())[0]
        .unsqueeze(3)
        .mul(To(root.device(), is_output).unsqueeze(2))
        .flatten(2)
        .bmm(root)
        .mul(kRootScale);
  }

  ConvNetwork line_;
  ConvNetwork square_;
};

ModelRegistry::Created CreateFullConvGnp(const FullConvGnp& options,
                                         const Shape& shape, Random random) {
  ConvNetworkOptions network = options.network();
  if (shape.input_dims != 1 || network.domain().empty() ||
      network.levels() < 2) {
    return absl::InvalidArgumentError(
        "a FullConvGNP needs one input dimension, a domain and at least two "
        "levels");
  }
  ABSL_ASSIGN_OR_RETURN(Architecture line,
                        Architecture::Create(network, shape, 2));
  *network.add_domain() = options.network().domain(0);
  network.set_points_per_unit(network.points_per_unit() / 2);
  network.set_channels((network.channels() + 1) / 2);
  network.set_levels(network.levels() - 1);
  ABSL_ASSIGN_OR_RETURN(
      Architecture square,
      Architecture::Create(network, {2, shape.outputs, shape.side_channels},
                           shape.outputs));
  ++square.layers.front().channels;  // The identity.
  return std::make_unique<FullConvGnpModel>(std::move(line), std::move(square),
                                            random);
}

NP_REGISTER(ModelRegistry, full_conv_gnp, CreateFullConvGnp);

}  // namespace
}  // namespace np
