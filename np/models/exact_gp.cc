#include <ATen/ops/eye.h>
#include <ATen/ops/linalg_cholesky.h>
#include <ATen/ops/linalg_solve_triangular.h>

#include <memory>
#include <utility>
#include <vector>

#include "np/core/covariance.h"
#include "np/core/gaussian.h"
#include "np/core/model.h"
#include "np/models/exact_gp.pb.h"
#include "np/models/noising.h"

namespace np {
namespace {

// Covariances are dense, so a task's memory is quadratic in its points.
constexpr int64_t kMaxPoints = 10'000;

// Between channels: the kernel's factor, and the covariance of their noise at
// one input.
struct Coupling {
  at::Tensor signal;
  at::Tensor noise;
};

absl::StatusOr<Coupling> Couple(const ExactGp& options, const Shape& shape) {
  const at::Tensor identity = at::eye(shape.channels(), at::kDouble);
  Coupling coupling = {identity.mul(options.variance()),
                       identity.mul(options.noise_variance())};
  if (options.max_level_variance() == 0) return coupling;
  if (shape.outputs == 1 && shape.side_channels > 0) {
    return absl::InvalidArgumentError(
        "max_level_variance needs the levels as outputs, so the AR DNP cannot "
        "be split");
  }
  ABSL_ASSIGN_OR_RETURN(
      const Noising noising,
      Noising::Create(std::vector<double>(shape.outputs - 1, 1),
                      options.max_level_variance()));
  auto signal = coupling.signal.accessor<double, 2>();
  auto noise = coupling.noise.accessor<double, 2>();
  // A noisier level inherits a cleaner one's noise, scaled as its signal is.
  for (int g = 0; g < shape.outputs; ++g) {
    for (int f = 0; f <= g; ++f) {
      const LevelNoise cleaner = noising.Noise(f);
      const double gains = cleaner.gain * noising.Noise(g).gain;
      signal[f][g] = signal[g][f] = gains * options.variance();
      noise[f][g] = noise[g][f] =
          gains * (options.noise_variance() +
                   cleaner.variance / (cleaner.gain * cleaner.gain));
    }
  }
  return coupling;
}

class ExactGpModel : public Model {
 public:
  ExactGpModel(ExactGp options, Coupling coupling)
      : options_(std::move(options)), coupling_(std::move(coupling)) {}

  Capabilities capabilities() const override { return {.trainable = false}; }

  // With L L' the context's covariance and A = inverse(L) K(context, targets),
  // the mean is A' inverse(L) y, and the prior's covariance loses A' A.
  std::unique_ptr<Distribution> Predict(const Points& context,
                                        const Inputs& targets) const override {
    TORCH_CHECK(context.inputs.size() + targets.size() <= kMaxPoints,
                "an exact GP takes at most ", kMaxPoints, " points in a task");
    const at::Tensor mask = context.inputs.Mask();
    const at::Tensor lower =
        at::linalg_cholesky(MaskCovariance(Prior(context.inputs), mask));
    const auto whiten = [&](const at::Tensor& columns) {
      return at::linalg_solve_triangular(lower, columns.mul(mask.unsqueeze(2)),
                                         /*upper=*/false);
    };
    const at::Tensor cross = whiten(Kernel(context.inputs, targets));
    const at::Tensor mean =
        cross.mT().bmm(whiten(context.y.unsqueeze(2))).squeeze(2);
    const at::Tensor covariance = Prior(targets).sub(cross.mT().bmm(cross));
    if (options_.diagonal()) {
      return std::make_unique<DiagonalGaussian>(
          mean, covariance.diagonal(0, 1, 2), targets.Mask());
    }
    return std::make_unique<DenseGaussian>(mean, covariance, targets.Mask());
  }

 private:
  // Between distinct measurements.
  at::Tensor Kernel(const Inputs& rows, const Inputs& columns) const {
    const at::Tensor row = rows.channel.unsqueeze(2);
    const at::Tensor column = columns.channel.unsqueeze(1);
    at::Tensor kernel = EqCovariance(rows.x, columns.x, options_.length_scale())
                            .mul_(coupling_.signal.index({row, column}));
    if (options_.max_level_variance() == 0) return kernel;
    const at::Tensor copies = rows.x.unsqueeze(2)
                                  .eq(columns.x.unsqueeze(1))
                                  .all(3)
                                  .logical_and(row.ne(column));
    return kernel.addcmul_(coupling_.noise.index({row, column}), copies);
  }

  at::Tensor Prior(const Inputs& inputs) const {
    at::Tensor covariance = Kernel(inputs, inputs);
    covariance.diagonal(0, 1, 2).add_(
        coupling_.noise.index({inputs.channel, inputs.channel}));
    return covariance;
  }

  ExactGp options_;
  Coupling coupling_;
};

ModelRegistry::Created CreateExactGp(const ExactGp& options, const Shape& shape,
                                     Random /*random*/) {
  // Beyond this, float64's rounding is no longer small beside the noise.
  if (options.variance() > 1e10 * options.noise_variance()) {
    return absl::InvalidArgumentError(
        "variance must be at most 1e10 times noise_variance");
  }
  ABSL_ASSIGN_OR_RETURN(Coupling coupling, Couple(options, shape));
  return std::make_unique<ExactGpModel>(options, std::move(coupling));
}

NP_REGISTER(ModelRegistry, exact_gp, CreateExactGp);

}  // namespace
}  // namespace np
