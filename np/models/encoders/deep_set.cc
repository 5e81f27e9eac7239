#include <ATen/ops/cat.h>
#include <ATen/ops/constant_pad_nd.h>

#include "absl/strings/str_cat.h"
#include "np/core/device.h"
#include "np/models/encoders/deep_set.pb.h"
#include "np/models/encoders/summarizing.h"
#include "np/models/encoders/tokens.h"
#include "np/models/layers/perceptron.h"

namespace np {
namespace {

struct Sums {
  void Append(const Sums& more) { values = values.add(more.values); }

  Sums Select(const at::Tensor& indices) const {
    return {values.index_select(0, To(values.device(), indices))};
  }

  // [B, channels, 1 + width]: the count, then the sum of the embeddings.
  at::Tensor values;
};

class DeepSetEncoder : public Summarizing<Sums> {
 public:
  DeepSetEncoder(const DeepSet& options, const EncoderSetup& setup)
      : tokens_(setup.shape),
        embed_(tokens_.observation_size(), options.width(),
               options.encoder_layers(), options.width(),
               setup.random.Fork("embed")),
        decode_(tokens_.place_size() +
                    setup.shape.channels() * (1 + options.width()),
                options.width(), options.decoder_layers(), setup.width,
                setup.random.Fork("decode")) {}

  NamedTensors Parameters() const override {
    return Named(
        {{"embed.", embed_.Parameters()}, {"decode.", decode_.Parameters()}});
  }

 private:
  Sums Summarize(const Points& context) const override {
    const at::Device device = embed_.device();
    const at::Tensor embeddings = embed_(tokens_.Observation(context, device));
    return {tokens_.Channels(context.inputs, device)
                .mT()
                .bmm(at::constant_pad_nd(embeddings, {1, 0}, 1))};
  }

  at::Tensor Decode(const Sums& sums, const Inputs& targets) const override {
    const at::Tensor count = sums.values.slice(2, 0, 1);
    const at::Tensor summary =
        at::cat(
            {count.log1p(), sums.values.slice(2, 1).div(count.clamp_min(1))}, 2)
            .flatten(1)
            .unsqueeze(1);
    return decode_(at::cat({tokens_.Place(targets, decode_.device()),
                            summary.expand({-1, targets.size(), -1})},
                           2));
  }

  Tokens tokens_;
  Perceptron embed_;
  Perceptron decode_;
};

EncoderRegistry::Created CreateDeepSet(const DeepSet& options,
                                       const EncoderSetup& setup) {
  const int most = (Perceptron::kMaxUnits - Tokens(setup.shape).place_size()) /
                       setup.shape.channels() -
                   1;
  if (options.width() > most) {
    return absl::InvalidArgumentError(
        absl::StrCat("width is ", options.width(), ", but must be at most ",
                     most, " for ", setup.shape.channels(), " channels"));
  }
  return std::make_unique<DeepSetEncoder>(options, setup);
}

NP_REGISTER(EncoderRegistry, deep_set, CreateDeepSet);

}  // namespace
}  // namespace np
