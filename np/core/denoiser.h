#ifndef NP_CORE_DENOISER_H_
#define NP_CORE_DENOISER_H_

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <memory>

#include "np/core/distribution.h"
#include "np/core/random.h"
#include "np/core/task.h"

namespace np {

// For each task, one chain of values through all the levels of noise.
struct Chains {
  Inputs inputs;
  at::Tensor values;  // [B, F + 1, N]
  // [B, N], if defined: true where the level being predicted is already known.
  at::Tensor known;
};

// y_f is `gain` times y_0, plus noise of this variance.
struct LevelNoise {
  double gain = 1;
  double variance = 0;
};

// A model of target values y_0 together with ever noisier copies y_1, ..., y_F:
//
//   p(y_0, ..., y_F | context) = product of p(y_f | y_f+1, ..., y_F, context).
class Denoiser {
 public:
  virtual ~Denoiser() = default;

  // F + 1.
  virtual int levels() const = 0;

  // If not 0, the noisy levels lie at so many inputs for each output, which are
  // drawn independently of the targets.
  virtual int64_t auxiliary_points() const = 0;

  // Where the noisy levels lie: at the targets, or at such inputs.
  virtual Inputs NoisyInputs(const Inputs& targets, Streams streams) const = 0;

  // p(y_f | the noisier levels, context), where f = level[b] in task b. What
  // the chains hold at levels 0 to f has no effect, except where it is `known`.
  virtual std::unique_ptr<Distribution> PredictLevel(
      const Points& context, const Chains& chains, const Inputs& targets,
      const at::Tensor& level) const = 0;

  virtual LevelNoise Noise(int level) const = 0;

  // Chains from the noising process q, whose level 0 is `clean`.
  virtual Chains AddNoise(const Points& clean, Streams streams) const = 0;

  // log q(y_1, ..., y_F | y_0) at the real targets, [B].
  virtual at::Tensor NoiseLogDensity(const Chains& chains) const = 0;
};

}  // namespace np

#endif  // NP_CORE_DENOISER_H_
