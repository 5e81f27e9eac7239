#include "np/models/noising.h"

#include <ATen/ops/stack.h>
#include <ATen/ops/tensor.h>

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "np/core/gaussian.h"
#include "np/core/random_tensor.h"

namespace np {

absl::StatusOr<Noising> Noising::Create(std::vector<double> relative_betas,
                                        double max_variance) {
  Noising noising;
  if (relative_betas.empty()) return noising;
  const auto variance_at = [&](double scale) {
    noising.betas_ = relative_betas;
    for (double& beta : noising.betas_) beta *= scale;
    return noising.Noise(noising.levels() - 1).variance;
  };
  double low = 0;
  double high = 1 / std::ranges::max(relative_betas);
  if (const double most = variance_at(high); most < max_variance) {
    return absl::InvalidArgumentError(absl::StrCat(
        "with these relative betas, max_noise_variance must be below ", most));
  }
  for (int i = 0; i < 64; ++i) {
    const double scale = (low + high) / 2;
    (variance_at(scale) < max_variance ? low : high) = scale;
  }
  return noising;
}

LevelNoise Noising::Noise(int level) const {
  LevelNoise noise;
  for (const double beta : std::span(betas_).first(level)) {
    noise = {noise.gain * std::sqrt(1 - beta),
             noise.variance * (1 - beta) + beta * beta};
  }
  return noise;
}

Chains Noising::Add(const Points& clean, Streams streams) const {
  std::vector<at::Tensor> chain = {clean.y};
  for (const double beta : betas_) {
    const at::Tensor noise =
        Normals(ForkEach(streams, std::ssize(chain), 1), clean.inputs.size());
    chain.push_back(chain.back().mul(std::sqrt(1 - beta)).add(noise, beta));
  }
  return {clean.inputs, at::stack(chain, 1)};
}

at::Tensor Noising::LogDensity(const Chains& chains) const {
  const at::Tensor betas = at::tensor(betas_, at::kDouble).unsqueeze(1);
  const at::Tensor steps = chains.values.slice(1, 1).sub(
      chains.values.slice(1, 0, -1).mul(betas.neg().add(1).sqrt()));
  return NormalLogDensity(steps, betas.square())
      .where(chains.inputs.Mask().unsqueeze(1), 0)
      .sum({1, 2});
}

}  // namespace np
