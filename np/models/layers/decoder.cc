#include "np/models/layers/decoder.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <span>

#include "np/models/kernels/rows.h"

namespace np {
namespace {

// In length scales. A weight there is 9e-8, and in a plane 1.5e-6 of the length
// scale's gradient lies beyond.
constexpr double kRadius = 5.7;

// The size of a tile: cells of the last layer, and cells summed over targets.
constexpr int64_t kMaxCells = 1 << 13;
constexpr int64_t kMaxWeights = 1 << 18;

}  // namespace

void Decoder::Begin(const PackedNetwork& network) {
  network_ = &network;
  pass_.Begin(network);
  targets_.clear();
  cells_.clear();
  weights_.clear();
  slopes_.clear();
  readouts_.resize(network.readouts.size());
  for (RowBatch& batch : readouts_) batch.Clear();
}

void Decoder::Add(TaskState& task, const double* input, int output,
                  int64_t index) {
  const Architecture& architecture = *network_->architecture;
  footprint_.Place(architecture.lattice, input, network_->decoder_scale,
                   kRadius * network_->decoder_scale);
  const Target& target = targets_.emplace_back(Target{
      .index = index,
      .first = std::ssize(cells_),
      .count = std::ssize(footprint_.weights),
      .sums = pass_.arena().Allocate(architecture.layers.back().channels + 2),
      .features = pass_.arena().Allocate(architecture.width)});
  for (const Run& run : footprint_.runs) {
    pass_.Require(task, std::ssize(architecture.layers) - 1, run, cells_);
  }
  weights_.append_range(footprint_.weights);
  slopes_.append_range(footprint_.slopes);
  readouts_[output].sources.push_back(target.sums);
  readouts_[output].outputs.push_back(target.features);
}

bool Decoder::Full() const {
  return pass_.Pending(std::ssize(network_->phases) - 1) >= kMaxCells ||
         std::ssize(targets_) >= kMaxCells ||
         std::ssize(weights_) >= kMaxWeights;
}

void Decoder::Forward(float* features) {
  const int channels = network_->architecture->layers.back().channels;
  const int width = network_->architecture->width;
  pass_.Forward();
  for (const Target& target : targets_) {
    const auto weights =
        std::span(weights_).subspan(target.first, target.count);
    WeightedSum({cells_.data() + target.first}, weights, channels, target.sums);
    target.sums[channels] = std::ranges::fold_left(weights, 0.0F, std::plus());
    target.sums[channels + 1] = 1;
  }
  for (size_t output = 0; output < readouts_.size(); ++output) {
    network_->readouts[output].Forward(readouts_[output]);
  }
  for (const Target& target : targets_) {
    std::copy_n(target.features, width, features + target.index * width);
  }
}

void Decoder::Backward(const float* feature_gradients,
                       const NetworkArrays& gradients) {
  const int channels = network_->architecture->layers.back().channels;
  const int width = network_->architecture->width;
  pass_.arena().ZeroGradients();
  for (const Target& target : targets_) {
    std::copy_n(feature_gradients + target.index * width, width,
                target.features + Arena::kToGradient);
  }
  for (size_t output = 0; output < readouts_.size(); ++output) {
    network_->readouts[output].Backward(readouts_[output], gradients.readout,
                                        nullptr);
  }
  // The derivative of a target's sums by the log length scale.
  float* by_scale = pass_.arena().Allocate(channels + 1);
  for (const Target& target : targets_) {
    const float* gradient = target.sums + Arena::kToGradient;
    float* const* cells = cells_.data() + target.first;
    AddWeighted(gradient,
                std::span(weights_).subspan(target.first, target.count),
                channels, {cells, 1, Arena::kToGradient});
    const auto slopes = std::span(slopes_).subspan(target.first, target.count);
    WeightedSum({cells}, slopes, channels, by_scale);
    by_scale[channels] = std::ranges::fold_left(slopes, 0.0F, std::plus());
    *gradients.decoder_log_scale += std::transform_reduce(
        gradient, gradient + channels + 1, by_scale, 0.0F);
  }
  pass_.Backward(gradients);
}

}  // namespace np
