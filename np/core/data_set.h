#ifndef NP_CORE_DATA_SET_H_
#define NP_CORE_DATA_SET_H_

#include <cstdint>
#include <vector>

#include "np/core/plugins.pb.h"
#include "np/core/random.h"
#include "np/core/registry.h"

namespace np {

// Every point is one scalar measurement of one channel at one input. The first
// channels are the outputs. Any others only ever appear in the context.
struct Shape {
  int input_dims = 1;
  int outputs = 1;
  int side_channels = 0;

  int channels() const { return outputs + side_channels; }
  bool operator==(const Shape&) const = default;
};

struct PointList {
  int64_t size() const { return std::ssize(y); }

  std::vector<double> x;  // [points, input_dims]
  std::vector<int64_t> channel;
  std::vector<double> y;  // NaN where a value is missing.
};

// One task, before batching.
struct TaskData {
  PointList context;
  PointList targets;
};

// A distribution over tasks.
class DataSet {
 public:
  virtual ~DataSet() = default;

  virtual Shape shape() const = 0;

  // The task that `random` names, with so many points of each output.
  virtual TaskData Draw(int64_t context_size, int64_t target_size,
                        Random random) const = 0;
};

using DataRegistry = Registry<DataSet, DataConfig>;

}  // namespace np

#endif  // NP_CORE_DATA_SET_H_
