#ifndef NP_CORE_LATENT_H_
#define NP_CORE_LATENT_H_

#include <ATen/core/Tensor.h>

#include <memory>

#include "np/core/distribution.h"
#include "np/core/random.h"
#include "np/core/task.h"

namespace np {

// S draws of a latent variable z for each of B tasks.
struct LatentDraws {
  // log p(y | z) for the targets' values y [B, N], as [B, S].
  at::Tensor LogLikelihoods(const at::Tensor& y) const {
    return prediction->LogDensity(y.repeat_interleave(log_ratio.size(1), 0))
        .view_as(log_ratio);
  }

  // p(y | z), as B * S tasks: the draws of each task in turn.
  std::unique_ptr<Distribution> prediction;
  // log p(z) - log q(z), [B, S].
  at::Tensor log_ratio;
  // KL(q || p), [B].
  at::Tensor divergence;
};

// A model whose prediction is the integral of p(y | z) p(z | context) over z.
class Latent {
 public:
  virtual ~Latent() = default;

  // Draws z from q, with S streams for each task in turn. The proposal q is
  // what the model believes of z given the points `informed`, or if that is
  // null, p itself.
  virtual LatentDraws Draw(const Points& context, const Points* informed,
                           const Inputs& targets, Streams streams) const = 0;
};

}  // namespace np

#endif  // NP_CORE_LATENT_H_
