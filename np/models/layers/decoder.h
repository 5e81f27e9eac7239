#ifndef NP_MODELS_LAYERS_DECODER_H_
#define NP_MODELS_LAYERS_DECODER_H_

#include <cstdint>
#include <vector>

#include "np/models/layers/lattice.h"
#include "np/models/layers/packed_network.h"
#include "np/models/layers/pass.h"
#include "np/models/layers/row_product.h"
#include "np/models/layers/task_state.h"

namespace np {

// The set convolution from the U-Net's last layer to the targets, and the
// linear map to the head. It asks its pass for just the cells near the targets.
class Decoder {
 public:
  // Starts with no targets, in the memory of the last use.
  void Begin(const PackedNetwork& network);

  // The target's features will be the row `index` of the result.
  void Add(TaskState& task, const double* input, int output, int64_t index);

  // Whether more targets should wait for another pass, to bound memory.
  bool Full() const;

  // `features` is [rows, width].
  void Forward(float* features);

  // Carries the gradient of the features back to layer 0. The twins in the
  // tasks' arenas must be zero.
  void Backward(const float* feature_gradients, const NetworkArrays& gradients);

 private:
  struct Target {
    int64_t index;
    // Its part of cells_, weights_ and slopes_.
    int64_t first;
    int64_t count;
    float* sums;
    float* features;
  };

  const PackedNetwork* network_ = nullptr;
  Pass pass_;
  Footprint footprint_;
  std::vector<Target> targets_;
  std::vector<float*> cells_;
  std::vector<float> weights_;
  std::vector<float> slopes_;
  std::vector<RowBatch> readouts_;  // By output.
};

}  // namespace np

#endif  // NP_MODELS_LAYERS_DECODER_H_
