#include <ATen/Parallel.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/zeros.h>
#include <c10/core/GradMode.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "np/core/device.h"
#include "np/models/composed.h"
#include "np/models/conv_lnp.pb.h"
#include "np/models/latent_model.h"
#include "np/models/layers/conv_network.h"
#include "np/models/layers/windows.h"
#include "np/models/layers/workspace.h"

namespace np {
namespace {

// Draws are decoded about so many cells at a time.
constexpr int64_t kCellsAtOnce = 1 << 18;
// Training keeps them all, at about 10 bytes for each cell and channel.
constexpr int64_t kMaxKept = 1 << 29;

class ConvLnpModel : public LatentModel {
 public:
  ConvLnpModel(const ConvLnp& options, Architecture encoder,
               Architecture decoder, std::unique_ptr<Head> head, Random random)
      : LatentModel(options.samples()),
        channels_(options.latent_channels()),
        encoder_(std::move(encoder), random.Fork("encoder")),
        decoder_(std::move(decoder), random.Fork("decoder")),
        head_(std::move(head)) {}

  Capabilities capabilities() const override {
    return {.real_line = head_->real_line(), .max_input_dims = 2};
  }

  NamedTensors Parameters() const override {
    NamedTensors all = Named({{"encoder.", encoder_.Parameters()},
                              {"decoder.", decoder_.Parameters()},
                              {"head.", head_->Parameters()}});
    // No set convolution lies between the U-Nets.
    all.erase("encoder.decoder.log_scale");
    all.erase("decoder.encoder.log_scale");
    return all;
  }

  LatentDraws Draw(const Points& context, const Points* informed,
                   const Inputs& targets, Streams streams) const override {
    const CheckedPoints on_lattice(decoder_.architecture(), targets);
    const std::vector<Box> boxes = BoxesOf(targets);
    const Box& box = boxes.front();
    const int64_t tasks = targets.tasks();
    const int64_t samples = std::ssize(streams) / tasks;
    const int64_t cells = box.y.size() * box.x.size();
    const int64_t most = kMaxKept / decoder_.architecture().layers[1].channels;
    TORCH_CHECK(!c10::GradMode::is_enabled() || tasks * samples * cells <= most,
                "a ConvLNP would train on ", tasks * samples, " draws of ",
                cells, " cells, and the limit is ", most,
                " cells in all: lower batch_size or the objective's samples, "
                "or give the network a domain");
    const Belief prior = BeliefOn(box, context);
    const at::Device device = prior.mean.device();
    Beliefs beliefs = {prior, prior};
    if (informed != nullptr) {
      beliefs.proposal = BeliefOn(box, *informed);
      beliefs.counted = To(device, OwnCells(box, targets));
    }

    const int64_t step = at::divup(kCellsAtOnce, tasks * cells);
    std::vector<at::Tensor> features;
    std::vector<at::Tensor> log_ratios;
    for (int64_t first = 0; first < samples; first += step) {
      const int64_t count = std::min(step, samples - first);
      const at::Tensor noise =
          To(device, Noise(box, streams, tasks, first, count));
      const at::Tensor z =
          beliefs.proposal.Draw(noise)
              .view({-1, box.y.size(), box.x.size(), channels_})
              .permute({0, 3, 1, 2});
      features.push_back(
          PlainDecode(decoder_.architecture(), decoder_.weights(),
                      decoder_.UNet({z, box}, boxes), Repeated(targets, count))
              .unflatten(0, {tasks, count}));
      log_ratios.push_back(beliefs.LogRatio(noise));
    }
    return {head_->Predict(at::cat(features, 1).flatten(0, 1),
                           Repeated(targets, samples)),
            at::cat(log_ratios, 1), beliefs.Divergence()};
  }

 private:
  std::vector<Box> BoxesOf(const Inputs& targets) const {
    return BoxesFor(decoder_.architecture(), decoder_.weights(), targets);
  }

  Belief BeliefOn(const Box& box, const Points& points) const {
    const Architecture& architecture = encoder_.architecture();
    const CheckedPoints on_lattice(architecture, points);
    const std::vector<Box> boxes =
        BoxesNeeded(architecture, box, points.inputs.tasks());
    const Patch first = PlainEncode(architecture.lattice, encoder_.weights(),
                                    points, boxes.front());
    return Belief(CellFeatures(encoder_.weights(), encoder_.UNet(first, boxes))
                      .flatten(1, 2));
  }

  // Marks the cells that each task's own targets depend on.
  at::Tensor OwnCells(const Box& box, const Inputs& targets) const {
    const at::Tensor marks =
        at::zeros({targets.tasks(), box.y.size(), box.x.size()});
    for (int64_t b = 0; b < targets.tasks(); ++b) {
      const Box own =
          Overlap(box, BoxesOf(targets.Select(at::arange(b, b + 1))).front());
      marks[b]
          .slice(0, own.y.first - box.y.first, own.y.end - box.y.first)
          .slice(1, own.x.first - box.x.first, own.x.end - box.x.first)
          .fill_(1);
    }
    return marks.view({targets.tasks(), 1, -1, 1});
  }

  // [B, count, cells, channels] for each task's streams from `first` on. It is
  // keyed by the cell, so a draw does not depend on the box.
  at::Tensor Noise(const Box& box, Streams streams, int64_t tasks,
                   int64_t first, int64_t count) const {
    const int64_t cells = box.y.size() * box.x.size();
    const int64_t samples = std::ssize(streams) / tasks;
    at::Tensor noise = at::empty({tasks, count, cells, channels_});
    at::parallel_for(0, tasks * count, 1, [&](int64_t begin, int64_t end) {
      std::vector<double> normals(channels_);
      float* next = noise.data_ptr<float>() + begin * cells * channels_;
      for (int64_t i = begin; i < end; ++i) {
        const Random& stream = streams[i / count * samples + first + i % count];
        for (int64_t y = box.y.first; y < box.y.end; ++y) {
          const Random line = stream.Fork(y);
          for (int64_t x = box.x.first; x < box.x.end; ++x) {
            line.Fork(x).FillNormal(normals);
            next = std::ranges::copy(normals, next).out;
          }
        }
      }
    });
    return noise;
  }

  int channels_;
  ConvNetwork encoder_;
  ConvNetwork decoder_;
  std::unique_ptr<Head> head_;
};

ModelRegistry::Created CreateConvLnp(const ConvLnp& options, const Shape& shape,
                                     Random random) {
  const ConvNetworkOptions& network = options.network();
  ABSL_ASSIGN_OR_RETURN(
      auto head,
      CreateHead(options.head(), shape, 1 / network.points_per_unit(), random));
  const Shape one_output = {shape.input_dims, 1, shape.channels() - 1};
  ABSL_ASSIGN_OR_RETURN(
      Architecture encoder,
      Architecture::Create(network, one_output, 2 * options.latent_channels()));
  ABSL_ASSIGN_OR_RETURN(Architecture decoder,
                        Architecture::Create(network, shape, head->width()));
  decoder.layers.front().channels = options.latent_channels();
  return std::make_unique<ConvLnpModel>(
      options, std::move(encoder), std::move(decoder), std::move(head), random);
}

NP_REGISTER(ModelRegistry, conv_lnp, CreateConvLnp);

}  // namespace
}  // namespace np
