// The boxes of cells that a dense pass over a batch computes.

#ifndef NP_MODELS_LAYERS_WINDOWS_H_
#define NP_MODELS_LAYERS_WINDOWS_H_

#include <cstdint>
#include <vector>

#include "np/core/task.h"
#include "np/models/layers/architecture.h"

namespace np {

Box Overlap(const Box& a, const Box& b);

// Holds the cells of `bounds` that Gaussians around the real inputs reach. It
// is never empty, and seldom changes size between like batches.
Box BoxAround(const Lattice& lattice, const Inputs& inputs, double log_scale,
              const Box& bounds);

// The cells of its inputs that a layer reads to compute `box`.
Box InputBox(const Architecture& architecture, const Layer& layer,
             const Box& box);

// For each layer, its cells on which the last layer's box depends. Throws if
// they are too many for so many tasks.
std::vector<Box> BoxesNeeded(const Architecture& architecture, const Box& last,
                             int64_t tasks);

}  // namespace np

#endif  // NP_MODELS_LAYERS_WINDOWS_H_
