#include <ATen/ops/cat.h>

#include <deque>
#include <optional>

#include "absl/strings/str_cat.h"
#include "np/core/device.h"
#include "np/core/encoder.h"
#include "np/models/encoders/memory.h"
#include "np/models/encoders/tokens.h"
#include "np/models/encoders/transformer.pb.h"
#include "np/models/layers/perceptron.h"

namespace np {
namespace {

constexpr int kOffsetWidth = 32;
constexpr int64_t kMaxPairs = 1 << 23;

struct Block {
  Block(int width, Random random)
      : project(width, width, 0, 3 * width, random.Fork("project")),
        merge(width, width, 0, width, random.Fork("merge")),
        feed(width, 2 * width, 1, width, random.Fork("feed")) {}

  Perceptron project;  // To queries, keys and values.
  Perceptron merge;
  Perceptron feed;
};

class TransformerEncoder : public Encoder {
 public:
  TransformerEncoder(const Transformer& options, const EncoderSetup& setup)
      : heads_(options.heads()),
        tokens_(setup.shape, !options.translation_equivariant()),
        embed_(tokens_.observation_size(), options.width(), 2, options.width(),
               setup.random.Fork("embed")),
        decode_(options.width(), 2 * options.width(), 1, setup.width,
                setup.random.Fork("decode")) {
    for (int i = 0; i < options.layers(); ++i) {
      blocks_.emplace_back(options.width(), setup.random.Fork(i));
    }
    if (options.translation_equivariant()) {
      offsets_.emplace(setup.shape.input_dims, kOffsetWidth, 2,
                       options.layers() * heads_, setup.random.Fork("offsets"));
    }
  }

  at::Tensor Predict(const Points& context,
                     const Inputs& targets) const override {
    const at::Device device = embed_.device();
    const int64_t known = context.inputs.size();
    const at::Tensor mask = context.inputs.Mask();
    const std::vector<at::Tensor> biases = Biases(context.inputs, targets);
    at::Tensor tokens = embed_(at::cat(
        {tokens_.Observation(context, device), tokens_.Query(targets, device)},
        1));
    for (size_t i = 0; i < blocks_.size(); ++i) {
      const Block& block = blocks_[i];
      const auto parts = block.project(Normalized(tokens)).chunk(3, 2);
      const Memory memory(heads_, parts[1].slice(1, 0, known),
                          parts[2].slice(1, 0, known), mask);
      tokens = tokens.add(block.merge(memory.Read(parts[0], biases[i])));
      tokens = tokens.add(block.feed(Normalized(tokens)));
    }
    return decode_(Normalized(tokens.slice(1, known)));
  }

  NamedTensors Parameters() const override {
    NamedTensors all = Named(
        {{"embed.", embed_.Parameters()},
         {"decode.", decode_.Parameters()},
         {"offsets.", offsets_ ? offsets_->Parameters() : NamedTensors()}});
    for (size_t i = 0; i < blocks_.size(); ++i) {
      all.merge(WithPrefix(absl::StrCat("block.", i, "."),
                           Named({{"project.", blocks_[i].project.Parameters()},
                                  {"merge.", blocks_[i].merge.Parameters()},
                                  {"feed.", blocks_[i].feed.Parameters()}})));
    }
    return all;
  }

 private:
  // For each block, [B, heads, M + N, M] or nothing.
  std::vector<at::Tensor> Biases(const Inputs& context,
                                 const Inputs& targets) const {
    if (!offsets_) return std::vector<at::Tensor>(blocks_.size());
    const at::Tensor all = at::cat({context.x, targets.x}, 1);
    TORCH_CHECK(all.size(0) * all.size(1) * context.size() <= kMaxPairs,
                "a translation-equivariant transformer takes at most ",
                kMaxPairs, " pairs of points at once, not ", all.size(0),
                " tasks of ", all.size(1), " x ", context.size());
    const at::Tensor differences =
        all.unsqueeze(2).sub(context.x.unsqueeze(1)).to(at::kFloat);
    return (*offsets_)(To(embed_.device(), differences))
        .permute({0, 3, 1, 2})
        .split(heads_, 1);
  }

  int heads_;
  Tokens tokens_;
  Perceptron embed_;
  Perceptron decode_;
  std::deque<Block> blocks_;
  std::optional<Perceptron> offsets_;
};

EncoderRegistry::Created CreateTransformer(const Transformer& options,
                                           const EncoderSetup& setup) {
  ABSL_RETURN_IF_ERROR(CheckHeads(options.width(), options.heads()));
  return std::make_unique<TransformerEncoder>(options, setup);
}

NP_REGISTER(EncoderRegistry, transformer, CreateTransformer);

}  // namespace
}  // namespace np
