#ifndef NP_MODELS_LAYERS_CONV_NETWORK_H_
#define NP_MODELS_LAYERS_CONV_NETWORK_H_

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "np/core/parameters.h"
#include "np/core/random.h"
#include "np/core/task.h"
#include "np/models/layers/architecture.h"
#include "np/models/layers/network_weights.h"
#include "np/models/layers/packed_network.h"
#include "np/models/layers/task_state.h"

namespace np {

// The open state of a network for one batch. Observing a point and predicting
// a target each cost the same however many points there are. No gradients flow.
class NetworkState {
 public:
  NetworkState(std::shared_ptr<const PackedNetwork> network, int64_t tasks);

  void Observe(const Points& points);

  // As ConvNetwork::Features().
  at::Tensor Features(const Inputs& targets);

  // Copies of the given tasks, which share the work on their contexts.
  NetworkState Select(const at::Tensor& indices);

 private:
  std::shared_ptr<const PackedNetwork> network_;
  std::vector<TaskState> tasks_;
};

// Encoder, U-Net and decoder: from a context to numbers at the targets.
class ConvNetwork {
 public:
  ConvNetwork(Architecture architecture, Random random);

  // [B, N, width] in float32, with zeros at padding. Gradients reach the
  // weights, but not the context.
  at::Tensor Features(const Points& context, const Inputs& targets) const;

  // Whether it runs on the processor's own kernels, and not on a GPU.
  bool tuned() const { return weights_.final.weight.is_cpu(); }

  // A batch with empty contexts, if it is tuned.
  NetworkState Open(int64_t tasks) const { return {Packed(), tasks}; }

  const NetworkWeights& weights() const { return weights_; }

 private:
  // Packs anew only if a weight has changed.
  std::shared_ptr<const PackedNetwork> Packed() const;

  Architecture architecture_;
  NetworkWeights weights_;
  NamedTensors parameters_;

  mutable std::mutex mutex_;
  mutable std::shared_ptr<PackedNetwork> packed_;
  mutable int64_t packed_version_ = -1;
};

}  // namespace np

#endif  // NP_MODELS_LAYERS_CONV_NETWORK_H_
