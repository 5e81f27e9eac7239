#include <ATen/ops/cat.h>
#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/eye.h>
#include <ATen/ops/linalg_cholesky.h>
#include <ATen/ops/linalg_solve_triangular.h>
#include <ATen/ops/zeros.h>

#include <memory>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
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
  if (!options.mixing().empty()) {
    if (options.mixing_size() != shape.outputs * shape.outputs ||
        options.max_level_variance() > 0) {
      return absl::InvalidArgumentError(
          absl::StrCat("mixing needs ", shape.outputs, " x ", shape.outputs,
                       " entries, and no max_level_variance"));
    }
    coupling.signal.slice(0, 0, shape.outputs)
        .slice(1, 0, shape.outputs)
        .copy_(MixedCovariance(options.mixing(), shape.outputs)
                   .mul(options.variance()));
  }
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

  std::unique_ptr<Distribution> Predict(const Points& context,
                                        const Inputs& targets) const override {
    return Condition(context)->Predict(targets);
  }

  std::unique_ptr<Conditioner> Condition(const Points& context) const override {
    const at::Tensor none =
        at::zeros({context.inputs.tasks(), 0, 0}, at::kDouble);
    auto posterior =
        std::make_unique<Posterior>(*this, context.inputs.Slice(0, 0), none,
                                    none.new_zeros({none.size(0), 0, 1}));
    posterior->Observe(context);
    return posterior;
  }

 private:
  // With L L' the context's covariance and A = inverse(L) K(context, targets),
  // the mean is A' inverse(L) y, and the prior's covariance loses A' A.
  class Posterior : public Conditioner {
   public:
    Posterior(const ExactGpModel& gp, Inputs known, at::Tensor lower,
              at::Tensor whitened)
        : gp_(gp),
          known_(std::move(known)),
          lower_(std::move(lower)),
          whitened_(std::move(whitened)) {}

    // L gains the rows (A', M), where M M' is the new points' own posterior.
    void Observe(const Points& points) override {
      const at::Tensor mask = points.inputs.Mask();
      const at::Tensor cross = Cross(points.inputs).mul(mask.unsqueeze(1));
      const at::Tensor corner = at::linalg_cholesky(MaskCovariance(
          gp_.Prior(points.inputs).sub(cross.mT().bmm(cross)), mask));
      const at::Tensor residuals =
          points.y.mul(mask).unsqueeze(2).sub(cross.mT().bmm(whitened_));
      whitened_ = at::cat({whitened_, Whiten(corner, residuals)}, 1);
      lower_ = at::cat({at::constant_pad_nd(lower_, {0, points.inputs.size()}),
                        at::cat({cross.mT(), corner}, 2)},
                       1);
      known_ = {at::cat({known_.x, points.inputs.x}, 1),
                at::cat({known_.channel, points.inputs.channel}, 1)};
    }

    std::unique_ptr<Distribution> Predict(const Inputs& targets) override {
      const at::Tensor cross = Cross(targets);
      const at::Tensor mean = cross.mT().bmm(whitened_).squeeze(2);
      const at::Tensor covariance =
          gp_.Prior(targets).sub(cross.mT().bmm(cross));
      if (gp_.options_.diagonal()) {
        return std::make_unique<DiagonalGaussian>(
            mean, covariance.diagonal(0, 1, 2), targets.Mask());
      }
      return std::make_unique<DenseGaussian>(mean, covariance, targets.Mask());
    }

    std::unique_ptr<Conditioner> Select(const at::Tensor& indices) override {
      return std::make_unique<Posterior>(gp_, known_.Select(indices),
                                         lower_.index_select(0, indices),
                                         whitened_.index_select(0, indices));
    }

   private:
    static at::Tensor Whiten(const at::Tensor& lower,
                             const at::Tensor& columns) {
      return at::linalg_solve_triangular(lower, columns, /*upper=*/false);
    }

    at::Tensor Cross(const Inputs& inputs) const {
      TORCH_CHECK(known_.size() + inputs.size() <= kMaxPoints,
                  "an exact GP takes at most ", kMaxPoints,
                  " points in a task");
      return Whiten(
          lower_, gp_.Between(known_, inputs).mul(known_.Mask().unsqueeze(2)));
    }

    const ExactGpModel& gp_;
    Inputs known_;
    at::Tensor lower_;
    at::Tensor whitened_;  // inverse(L) y, [B, M, 1].
  };

  // Between distinct measurements.
  at::Tensor Between(const Inputs& rows, const Inputs& columns) const {
    const at::Tensor row = rows.channel.unsqueeze(2);
    const at::Tensor column = columns.channel.unsqueeze(1);
    at::Tensor kernel = Covariance(options_.kernel(), rows.x, columns.x)
                            .mul_(coupling_.signal.index({row, column}));
    if (options_.max_level_variance() == 0) return kernel;
    const at::Tensor copies = rows.x.unsqueeze(2)
                                  .eq(columns.x.unsqueeze(1))
                                  .all(3)
                                  .logical_and(row.ne(column));
    return kernel.addcmul_(coupling_.noise.index({row, column}), copies);
  }

  at::Tensor Prior(const Inputs& inputs) const {
    at::Tensor covariance = Between(inputs, inputs);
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
