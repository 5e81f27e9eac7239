// The set convolution from a context to layer 0. For each channel of the data,
// with Gaussian weights w around the points, a cell holds
//
//   density = sum of w,   value = (sum of w y) / (density + kDensityOffset).

#ifndef NP_MODELS_LAYERS_ENCODER_H_
#define NP_MODELS_LAYERS_ENCODER_H_

#include <cstdint>

#include "np/models/layers/packed_network.h"
#include "np/models/layers/task_state.h"

namespace np {

// One task's part of a batch of Points or Inputs.
struct PointsView {
  const double* x = nullptr;
  const int64_t* channel = nullptr;  // Negative at padding.
  const double* y = nullptr;
  int64_t size = 0;
};

// Adds points to a task's context.
void Encode(const PackedNetwork& network, PointsView points, TaskState& task);

// Takes the gradients of layer 0, given the whole context, and adds to those of
// the log length scales.
void EncodeBackward(const PackedNetwork& network, PointsView points,
                    TaskState& task, float* log_scale_gradients);

}  // namespace np

#endif  // NP_MODELS_LAYERS_ENCODER_H_
