#include <ATen/ops/cat.h>

#include "np/models/encoders/attention.pb.h"
#include "np/models/encoders/memory.h"
#include "np/models/encoders/summarizing.h"
#include "np/models/encoders/tokens.h"
#include "np/models/layers/perceptron.h"

namespace np {
namespace {

class AttentionEncoder : public Summarizing<Memory> {
 public:
  AttentionEncoder(const Attention& options, const EncoderSetup& setup)
      : heads_(options.heads()),
        tokens_(setup.shape),
        locate_(tokens_.place_size(), options.width(), options.encoder_layers(),
                options.width(), setup.random.Fork("locate")),
        embed_(tokens_.observation_size(), options.width(),
               options.encoder_layers(), options.width(),
               setup.random.Fork("embed")),
        decode_(2 * options.width(), options.width(), options.decoder_layers(),
                setup.width, setup.random.Fork("decode")) {}

  NamedTensors Parameters() const override {
    return Named({{"locate.", locate_.Parameters()},
                  {"embed.", embed_.Parameters()},
                  {"decode.", decode_.Parameters()}});
  }

 private:
  at::Tensor Locate(const Inputs& inputs) const {
    return locate_(tokens_.Place(inputs, locate_.device()));
  }

  Memory Summarize(const Points& context) const override {
    return {heads_, Locate(context.inputs),
            embed_(tokens_.Observation(context, embed_.device())),
            context.inputs.Mask()};
  }

  at::Tensor Decode(const Memory& memory,
                    const Inputs& targets) const override {
    const at::Tensor queries = Locate(targets);
    return decode_(Normalized(at::cat({queries, memory.Read(queries)}, 2)));
  }

  int heads_;
  Tokens tokens_;
  Perceptron locate_;
  Perceptron embed_;
  Perceptron decode_;
};

EncoderRegistry::Created CreateAttention(const Attention& options,
                                         const EncoderSetup& setup) {
  ABSL_RETURN_IF_ERROR(CheckHeads(options.width(), options.heads()));
  return std::make_unique<AttentionEncoder>(options, setup);
}

NP_REGISTER(EncoderRegistry, attention, CreateAttention);

}  // namespace
}  // namespace np
