#ifndef NP_MODELS_COMPOSED_H_
#define NP_MODELS_COMPOSED_H_

#include <memory>
#include <utility>
#include <vector>

#include "np/core/encoder.h"
#include "np/core/head.h"
#include "np/core/model.h"

namespace np {

// The model that is a head on an encoder. `resolution` is the head's.
ModelRegistry::Created Compose(const EncoderConfig& encoder,
                               const HeadConfig& head, const Shape& shape,
                               double resolution, Random random);

inline HeadRegistry::Created CreateHead(const HeadConfig& head,
                                        const Shape& shape, double resolution,
                                        Random random) {
  std::vector<double> steps = shape.steps;
  // A wrapping model may have added outputs of its own.
  if (!steps.empty()) steps.resize(shape.outputs);
  return HeadRegistry::Create(head, {.input_dims = shape.input_dims,
                                     .resolution = resolution,
                                     .steps = std::move(steps),
                                     .random = random.Fork("head")});
}

}  // namespace np

#endif  // NP_MODELS_COMPOSED_H_
