#ifndef NP_CORE_ENCODER_H_
#define NP_CORE_ENCODER_H_

#include <ATen/core/Tensor.h>

#include <limits>
#include <memory>

#include "np/core/open_state.h"
#include "np/core/parameters.h"
#include "np/core/plugins.pb.h"
#include "np/core/random.h"
#include "np/core/registry.h"

namespace np {

using EncoderState = OpenState<at::Tensor>;

// The network under a head: from a context to numbers at each target, which do
// not depend on the other targets. Const methods run on many threads at once.
class Encoder {
 public:
  virtual ~Encoder() = default;

  // Float32, [B, N, width], on the parameters' device.
  virtual at::Tensor Predict(const Points& context,
                             const Inputs& targets) const = 0;

  // An encoder overrides it where an update is cheaper than a full pass.
  virtual std::unique_ptr<EncoderState> Condition(const Points& context) const {
    return std::make_unique<RerunState<Encoder, at::Tensor>>(*this, context);
  }

  virtual NamedTensors Parameters() const = 0;

  virtual int max_input_dims() const { return std::numeric_limits<int>::max(); }
};

struct EncoderSetup {
  Shape shape;
  // How many numbers each target gets.
  int width = 0;
  Random random;
};

using EncoderRegistry = Registry<Encoder, EncoderConfig, EncoderSetup>;

}  // namespace np

#endif  // NP_CORE_ENCODER_H_
