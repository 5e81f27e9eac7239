#include "np/models/encoders/tokens.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/constant_pad_nd.h>

#include "np/core/device.h"

namespace np {

at::Tensor Tokens::Channels(const Inputs& inputs, at::Device device) const {
  return To(device, inputs.channel.unsqueeze(2)
                        .eq(at::arange(shape_.channels()))
                        .to(at::kFloat));
}

at::Tensor Tokens::Place(const Inputs& inputs, at::Device device) const {
  at::Tensor channels = Channels(inputs, device);
  if (!located_) return channels;
  return at::cat({To(device, inputs.x.to(at::kFloat)), channels}, 2);
}

at::Tensor Tokens::Observation(const Points& points, at::Device device) const {
  const at::Tensor place = Place(points.inputs, device);
  const at::Tensor values =
      place.slice(2, -shape_.channels())
          .mul(To(device, points.y.to(at::kFloat)).unsqueeze(2));
  return at::constant_pad_nd(at::cat({place, values}, 2), {0, 1}, 1);
}

at::Tensor Tokens::Query(const Inputs& inputs, at::Device device) const {
  return at::constant_pad_nd(Place(inputs, device), {0, shape_.channels() + 1});
}

}  // namespace np
