#ifndef NP_MODELS_KRIGING_NEIGHBOURHOOD_H_
#define NP_MODELS_KRIGING_NEIGHBOURHOOD_H_

#include <ATen/core/Tensor.h>

#include <span>

#include "np/core/task.h"
#include "np/models/kriging/point_index.h"

namespace np {

// The T targets of a batch, and after them each point that is a neighbour of
// any: P points in all. Padding stands as a target without neighbours.
struct Neighbourhoods {
  // With at most `count` neighbours each, from each task's own index.
  static Neighbourhoods Find(std::span<const PointIndex> tasks,
                             const Inputs& targets, int count);

  int64_t targets() const { return neighbours.size(0); }

  at::Tensor x;        // [P, D]
  at::Tensor channel;  // [P]
  at::Tensor y;        // [P], 0 at the targets.
  // [T, K]: each target's points, and then -1.
  at::Tensor neighbours;
};

}  // namespace np

#endif  // NP_MODELS_KRIGING_NEIGHBOURHOOD_H_
