// What objectives and deployments can require of a model.

#ifndef NP_CORE_REQUIREMENTS_H_
#define NP_CORE_REQUIREMENTS_H_

#include "absl/status/status.h"
#include "np/core/model.h"

namespace np {

inline absl::Status RequireExactDensity(const Model& model) {
  if (model.capabilities().exact_density) return absl::OkStatus();
  return absl::InvalidArgumentError(
      "it needs a model whose density has a closed form");
}

inline absl::Status RequireLatent(const Model& model) {
  if (model.latent() != nullptr) return absl::OkStatus();
  return absl::InvalidArgumentError("it needs a model with a latent variable");
}

inline absl::Status RequireDenoiser(const Model& model) {
  if (model.denoiser() != nullptr) return absl::OkStatus();
  return absl::InvalidArgumentError("it needs a model with levels of noise");
}

}  // namespace np

#endif  // NP_CORE_REQUIREMENTS_H_
