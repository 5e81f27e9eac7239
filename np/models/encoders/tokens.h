// Points as vectors, for the encoders that treat a context as a set.

#ifndef NP_MODELS_ENCODERS_TOKENS_H_
#define NP_MODELS_ENCODERS_TOKENS_H_

#include <ATen/core/Tensor.h>

#include "np/core/task.h"

namespace np {

// Each is float32, [B, N, size], on the device.
class Tokens {
 public:
  // Without `located`, tokens leave out the inputs.
  explicit Tokens(const Shape& shape, bool located = true)
      : shape_(shape), located_(located) {}

  // One-hot, and zero at padding.
  at::Tensor Channels(const Inputs& inputs, at::Device device) const;

  // A point's input and channel.
  at::Tensor Place(const Inputs& inputs, at::Device device) const;
  int place_size() const {
    return (located_ ? shape_.input_dims : 0) + shape_.channels();
  }

  // Its place, its value under its channel, and a one.
  at::Tensor Observation(const Points& points, at::Device device) const;
  int observation_size() const { return place_size() + shape_.channels() + 1; }

  // An observation with no value, and a zero.
  at::Tensor Query(const Inputs& inputs, at::Device device) const;

 private:
  Shape shape_;
  bool located_;
};

}  // namespace np

#endif  // NP_MODELS_ENCODERS_TOKENS_H_
