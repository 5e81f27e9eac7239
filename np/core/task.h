// Batches of B tasks, each padded to N points with D input dimensions. Data is
// float64 throughout; networks round it where they need to.

#ifndef NP_CORE_TASK_H_
#define NP_CORE_TASK_H_

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <span>
#include <vector>

#include "np/core/data_set.h"

namespace np {

// The channel of a point that only fills a batch. Its x and y are finite, and
// have no effect.
inline constexpr int64_t kPadding = -1;

struct Inputs {
  int64_t tasks() const { return channel.size(0); }
  int64_t size() const { return channel.size(1); }
  // [B, N], true at the real points.
  at::Tensor Mask() const { return channel.ne(kPadding); }

  // The given tasks, which may repeat.
  Inputs Select(const at::Tensor& indices) const;
  // The points [first, first + count) of every task.
  Inputs Slice(int64_t first, int64_t count) const;
  // Point n of task b becomes its point order[b, n].
  Inputs Reorder(const at::Tensor& order) const;
  // The other points become padding.
  Inputs Where(const at::Tensor& kept) const {
    return {x, channel.where(kept, kPadding)};
  }

  at::Tensor x;        // [B, N, D]
  at::Tensor channel;  // [B, N], int64
};

struct Points {
  Points Select(const at::Tensor& indices) const;
  Points Slice(int64_t first, int64_t count) const;
  Points Reorder(const at::Tensor& order) const;

  Inputs inputs;
  at::Tensor y;  // [B, N]
};

// Models get `context` and `targets.inputs`. Only objectives and scorers see
// `targets.y`.
struct Task {
  Points context;
  Points targets;
};

// The points of both, task by task. The values go to the second's device.
Points Join(const Points& first, const Points& second);

// Points whose value is missing become padding.
Task Batch(std::span<const TaskData> tasks, int input_dims);

// The elements of a float64 tensor, in order.
std::vector<double> ToVector(const at::Tensor& tensor);

}  // namespace np

#endif  // NP_CORE_TASK_H_
