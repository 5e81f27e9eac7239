#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>

#include <memory>
#include <numbers>
#include <vector>

#include "np/core/device.h"
#include "np/core/gaussian.h"
#include "np/core/head.h"
#include "np/core/random_tensor.h"
#include "np/models/heads/low_rank.pb.h"
#include "np/models/heads/variance.h"

namespace np {
namespace {

// The highest initial frequency, in radians for each step of resolution.
constexpr double kMaxFrequency = 1.0 / 3;

// [input dimensions, waves]: evenly spaced in size, random in direction.
at::Tensor InitialFrequencies(int waves, const HeadSetup& setup) {
  const at::Tensor directions =
      Normals({&setup.random, 1}, setup.input_dims * waves)
          .view({setup.input_dims, waves});
  const at::Tensor sizes =
      at::arange(waves).add(0.5).mul(kMaxFrequency).div(waves);
  return directions.div(directions.norm(2, 0)).mul(sizes).to(at::kFloat);
}

class LowRankHead : public Head {
 public:
  LowRankHead(const LowRank& options, const HeadSetup& setup)
      : rank_(options.rank()),
        waves_(options.waves()),
        resolution_(setup.resolution),
        floor_(setup),
        frequencies_(InitialFrequencies(waves_, setup)
                         .mul(kCellsInUnit)
                         .requires_grad_()) {}

  int width() const override { return 2 + rank_ + waves_; }

  std::unique_ptr<Distribution> Predict(const at::Tensor& features,
                                        const Inputs& targets) const override {
    const std::vector<at::Tensor> parts =
        features.split_with_sizes({1, 1, rank_, waves_}, 2);
    const at::Tensor phases = Phases(To(features.device(), targets.x));
    const at::Tensor factor = at::cat({parts[2], parts[3].mul(phases.cos()),
                                       parts[3].mul(phases.sin())},
                                      2)
                                  .div_(rank_);
    return std::make_unique<LowRankGaussian>(
        parts[0].squeeze(2), floor_(VarianceFrom(parts[1].squeeze(2)), targets),
        factor, targets.Mask());
  }

  NamedTensors Parameters() const override {
    if (waves_ == 0) return {};
    return {{"frequencies", frequencies_}};
  }

 private:
  // Frequencies are stored in radians for so many steps of resolution. They are
  // then of order one whatever the data's units, and learn at a useful rate.
  static constexpr double kCellsInUnit = 64;

  // Reduced to one turn in float64, so that large inputs keep their precision.
  at::Tensor Phases(const at::Tensor& x) const {
    constexpr double kTurn = 2 * std::numbers::pi;
    const at::Tensor turns = x.matmul(
        frequencies_.to(x.options()).div(kCellsInUnit * resolution_ * kTurn));
    return turns.frac().to(at::kFloat).mul(kTurn);
  }

  int rank_;
  int waves_;
  double resolution_;
  StepFloor floor_;
  at::Tensor frequencies_;
};

NP_REGISTER(HeadRegistry, low_rank, kConstruct<LowRankHead>);

}  // namespace
}  // namespace np
