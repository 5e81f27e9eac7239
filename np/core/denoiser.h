#ifndef NP_CORE_DENOISER_H_
#define NP_CORE_DENOISER_H_

#include <ATen/core/Tensor.h>

#include <memory>

#include "np/core/distribution.h"
#include "np/core/random.h"
#include "np/core/task.h"

namespace np {

// A model of target values y_0 together with ever noisier copies y_1, ..., y_F:
//
//   p(y_0, ..., y_F | context) = product of p(y_f | y_f+1, ..., y_F, context).
//
// A batch of chains is a tensor [B, F + 1, N] of these levels.
class Denoiser {
 public:
  virtual ~Denoiser() = default;

  // F + 1.
  virtual int levels() const = 0;

  // p(y_f | the noisier levels, context), where f = level[b] in task b. What
  // the chains hold at levels 0 to f has no effect.
  virtual std::unique_ptr<Distribution> PredictLevel(
      const Points& context, const Inputs& targets, const at::Tensor& chains,
      const at::Tensor& level) const = 0;

  // Chains from the noising process q, which start at y_0 = y [B, N].
  virtual at::Tensor AddNoise(const at::Tensor& y, Streams streams) const = 0;

  // log q(y_1, ..., y_F | y_0) at the real targets, [B].
  virtual at::Tensor NoiseLogDensity(const Inputs& targets,
                                     const at::Tensor& chains) const = 0;
};

}  // namespace np

#endif  // NP_CORE_DENOISER_H_
