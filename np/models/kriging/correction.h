#ifndef NP_MODELS_KRIGING_CORRECTION_H_
#define NP_MODELS_KRIGING_CORRECTION_H_

#include <ATen/core/Tensor.h>

#include <optional>

#include "np/core/data_set.h"
#include "np/core/parameters.h"
#include "np/models/kriging/neighbourhood.h"
#include "np/models/kriging/prior.h"
#include "np/models/layers/perceptron.h"

namespace np {

// A deep set over a target's neighbours, which sees how each fits the GP. So it
// can tell a rough stretch from a calm one, and an outlier from a signal.
class Correction {
 public:
  // With a `width` of 0, it is an affine map of the guess and the description.
  Correction(const Shape& shape, int description_width, int width, int outputs,
             Random random);

  // [T, outputs], float32 on the host.
  at::Tensor operator()(const Neighbourhoods& points,
                        const Prior::Posterior& posterior) const;

  NamedTensors Parameters() const;

 private:
  int located_;
  std::optional<Perceptron> embed_;
  Perceptron decode_;
};

}  // namespace np

#endif  // NP_MODELS_KRIGING_CORRECTION_H_
