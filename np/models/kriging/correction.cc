#include "np/models/kriging/correction.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/zeros.h>

#include <algorithm>
#include <cmath>

#include "np/core/device.h"

namespace np {
namespace {

// A neighbour has so many numbers, and then its offset from the target.
constexpr int kTokenWidth = 8;
// Neighbours are averaged in so many ways, and counted in so many.
constexpr int kPools = 2;
constexpr int kTotals = 4;

// Like asinh it keeps small values and tames large ones, but it is quicker.
float Squash(double value) { return value / std::sqrt(1 + std::abs(value)); }

// What the network is shown of the neighbours. No gradient flows through it.
struct Evidence {
  at::Tensor tokens;  // [T, K, kTokenWidth + located]
  at::Tensor pools;   // [T, kPools, K]
  at::Tensor totals;  // [T, kTotals]
};

Evidence Weigh(const Neighbourhoods& points, const Prior::Posterior& posterior,
               int located) {
  const int64_t targets = points.targets();
  const int64_t most = points.neighbours.size(1);
  const Evidence evidence = {at::zeros({targets, most, kTokenWidth + located}),
                             at::zeros({targets, kPools, most}),
                             at::empty({targets, kTotals})};
  const auto x = points.x.accessor<double, 2>();
  const auto y = points.y.accessor<double, 1>();
  const auto channel = points.channel.accessor<int64_t, 1>();
  const auto neighbours = points.neighbours.accessor<int64_t, 2>();
  const auto parts = posterior.parts.accessor<double, 3>();
  const auto variance = posterior.variance.accessor<double, 1>();
  const auto guessed_mean = posterior.guess.mean.accessor<double, 1>();
  const auto guessed_variance = posterior.guess.variance.accessor<double, 1>();
  auto tokens = evidence.tokens.accessor<float, 3>();
  auto pools = evidence.pools.accessor<float, 3>();
  auto totals = evidence.totals.accessor<float, 2>();
  for (int64_t t = 0; t < targets; ++t) {
    // Of all neighbours, and of those in the target's channel. They start as if
    // two points had fitted as expected.
    double counts[] = {2, 2};
    double misfits[] = {2, 2};
    double influences = 0.1;
    int64_t k = 0;
    for (; k < most && neighbours[t][k] >= 0; ++k) {
      const int64_t point = neighbours[t][k];
      const bool own = channel[point] == channel[t];
      // The neighbour's deviation given the others, its distance from their
      // prediction in those units, and the guess's move for each such unit.
      const double deviation = 1 / std::sqrt(parts[t][k][kPrecision]);
      const double misfit = parts[t][k][kSurprise] * deviation;
      const double influence =
          parts[t][k][kWeight] * deviation / std::sqrt(variance[t]);
      const double gap =
          (y[point] - guessed_mean[t]) / std::sqrt(guessed_variance[t]);
      const float token[kTokenWidth] = {static_cast<float>(own),
                                        Squash(misfit),
                                        std::abs(Squash(misfit)),
                                        2 * Squash(influence),
                                        2 * Squash(influence * misfit),
                                        own ? Squash(gap) / 2 : 0,
                                        Squash(y[point]),
                                        static_cast<float>(y[point] == 0)};
      float* offset = std::ranges::copy(token, &tokens[t][k][0]).out;
      for (int d = 0; d < located; ++d) {
        offset[d] = Squash(Squash(x[point][d] - x[t][d]));
      }
      influences += pools[t][1][k] = std::abs(influence);
      for (int i = 0; i <= own; ++i) {
        counts[i] += 1;
        misfits[i] += misfit * misfit;
      }
    }
    while (k-- > 0) {
      pools[t][0][k] = 1 / counts[0];
      pools[t][1][k] /= influences;
    }
    for (int i = 0; i < 2; ++i) {
      totals[t][i] = std::log(misfits[i] / counts[i]);
      totals[t][2 + i] = 2 / counts[i];
    }
  }
  return evidence;
}

}  // namespace

Correction::Correction(const Shape& shape, int description_width, int width,
                       int outputs, Random random)
    : located_(shape.located_dims()),
      decode_(2 + description_width + (width > 0) * (kPools * width + kTotals),
              2 * width, width > 0 ? 2 : 0, outputs, random.Fork("decode")) {
  if (width == 0) return;
  embed_.emplace(kTokenWidth + located_, width, 1, width, random.Fork("embed"));
}

at::Tensor Correction::operator()(const Neighbourhoods& points,
                                  const Prior::Posterior& posterior) const {
  const at::Device device = decode_.device();
  const Guess& guess = posterior.guess;
  std::vector<at::Tensor> inputs = {
      To(device, at::stack({guess.mean.asinh(), guess.variance.log().div(4)}, 1)
                     .to(at::kFloat)),
      To(device, posterior.description)};
  // An affine map must be quick to reach a head's own range.
  if (!embed_) return decode_(at::cat(inputs, 1)).cpu().mul(2);
  const Evidence evidence = Weigh(points, posterior, located_);
  inputs.push_back(To(device, evidence.totals));
  inputs.push_back(To(device, evidence.pools)
                       .bmm((*embed_)(To(device, evidence.tokens)))
                       .flatten(1));
  // Small at first, so that training starts from the GP.
  return decode_(at::cat(inputs, 1)).cpu().mul(0.3);
}

NamedTensors Correction::Parameters() const {
  return Named({{"decode.", decode_.Parameters()},
                {"embed.", embed_ ? embed_->Parameters() : NamedTensors()}});
}

}  // namespace np
