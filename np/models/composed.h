#ifndef NP_MODELS_COMPOSED_H_
#define NP_MODELS_COMPOSED_H_

#include <memory>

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
  return HeadRegistry::Create(head, {.input_dims = shape.input_dims,
                                     .resolution = resolution,
                                     .random = random.Fork("head")});
}

}  // namespace np

#endif  // NP_MODELS_COMPOSED_H_
