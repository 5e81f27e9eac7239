#ifndef NP_MODELS_LAYERS_CONV_NETWORK_H_
#define NP_MODELS_LAYERS_CONV_NETWORK_H_

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "np/core/encoder.h"
#include "np/models/layers/architecture.h"
#include "np/models/layers/network_weights.h"
#include "np/models/layers/packed_network.h"
#include "np/models/layers/plain_network.h"
#include "np/models/layers/task_state.h"
#include "np/models/layers/version_cache.h"

namespace np {

// The open state of a network for one batch. Observing a point and predicting
// a target each cost the same however many points there are. No gradients flow.
class NetworkState : public EncoderState {
 public:
  NetworkState(std::shared_ptr<const PackedNetwork> network, int64_t tasks);

  void Observe(const Points& points) override;
  at::Tensor Predict(const Inputs& targets) override;

  // The copies share the work on their contexts.
  std::unique_ptr<EncoderState> Select(const at::Tensor& indices) override;

 private:
  std::shared_ptr<const PackedNetwork> network_;
  std::vector<TaskState> tasks_;
};

// Set convolution, U-Net and set convolution.
class ConvNetwork : public Encoder {
 public:
  ConvNetwork(Architecture architecture, Random random);

  // Zero at padding. Gradients reach the weights, but not the context.
  at::Tensor Predict(const Points& context,
                     const Inputs& targets) const override;

  // On a GPU it runs the network again each time.
  std::unique_ptr<EncoderState> Condition(const Points& context) const override;

  NamedTensors Parameters() const override { return parameters_; }
  int max_input_dims() const override { return 2; }

  // The U-Net alone, on the boxes from BoxesNeeded(), with a layer 0 from any
  // source. Gradients reach that too.
  Patch UNet(const Patch& input, const std::vector<Box>& boxes) const;

  const Architecture& architecture() const { return architecture_; }
  const NetworkWeights& weights() const { return weights_; }

 private:
  // Whether it runs on the processor's own kernels, and not on a GPU.
  bool tuned() const { return weights_.device().is_cpu(); }

  std::shared_ptr<const PackedNetwork> Packed() const;
  std::shared_ptr<const NetworkWeights> Frozen() const;

  Architecture architecture_;
  NetworkWeights weights_;
  NamedTensors parameters_;
  VersionCache<PackedNetwork> packed_;
  VersionCache<NetworkWeights> frozen_;
};

}  // namespace np

#endif  // NP_MODELS_LAYERS_CONV_NETWORK_H_
