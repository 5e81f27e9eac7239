#include <ATen/ops/linalg_cholesky.h>
#include <ATen/ops/linalg_solve_triangular.h>

#include <memory>
#include <utility>

#include "np/core/gaussian.h"
#include "np/core/model.h"
#include "np/models/exact_gp.pb.h"

namespace np {
namespace {

// Covariances are dense, so a task's memory is quadratic in its points.
constexpr int64_t kMaxPoints = 10'000;

class ExactGpModel : public Model {
 public:
  explicit ExactGpModel(ExactGp options) : options_(std::move(options)) {}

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
    return std::make_unique<DenseGaussian>(
        cross.mT().bmm(whiten(context.y.unsqueeze(2))).squeeze(2),
        Prior(targets).sub(cross.mT().bmm(cross)), targets.Mask());
  }

 private:
  at::Tensor Kernel(const Inputs& rows, const Inputs& columns) const {
    const at::Tensor scaled = rows.x.unsqueeze(2)
                                  .sub(columns.x.unsqueeze(1))
                                  .div(options_.length_scale());
    return scaled.square()
        .sum(3)
        .mul(-0.5)
        .exp()
        .mul(options_.variance())
        .mul(rows.channel.unsqueeze(2).eq(columns.channel.unsqueeze(1)));
  }

  at::Tensor Prior(const Inputs& inputs) const {
    at::Tensor covariance = Kernel(inputs, inputs);
    covariance.diagonal(0, 1, 2).add_(options_.noise_variance());
    return covariance;
  }

  ExactGp options_;
};

ModelRegistry::Created CreateExactGp(const ExactGp& options,
                                     const Shape& /*shape*/,
                                     Random /*random*/) {
  // Beyond this, float64's rounding is no longer small beside the noise.
  if (options.variance() > 1e10 * options.noise_variance()) {
    return absl::InvalidArgumentError(
        "variance must be at most 1e10 times noise_variance");
  }
  return std::make_unique<ExactGpModel>(options);
}

NP_REGISTER(ModelRegistry, exact_gp, CreateExactGp);

}  // namespace
}  // namespace np
