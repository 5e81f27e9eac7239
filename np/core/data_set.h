#ifndef NP_CORE_DATA_SET_H_
#define NP_CORE_DATA_SET_H_

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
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
  // So many input dimensions describe a point, after those that locate it.
  int covariates = 0;
  // If above 0, the very last input dimension numbers a point's site, from 1 to
  // this. An unknown site has the number 0.
  int sites = 0;
  // If the outputs are quantised, the distance between two values of each.
  std::vector<double> steps;

  int located_dims() const { return input_dims - covariates - (sites > 0); }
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

// Tasks of one name are cut from the same measurements, and make one score.
struct NamedTask {
  std::string name;
  TaskData data;
};

// A distribution over tasks.
class DataSet {
 public:
  virtual ~DataSet() = default;

  virtual Shape shape() const = 0;

  // The task that `random` names, with so many points of each output. Finite
  // data has at most their sum.
  virtual TaskData Draw(int64_t context_size, int64_t target_size,
                        Random random) const = 0;

  // Finite data overrides the next two, to keep training from the measurements
  // that validate and test. Other data is drawn anew for them.
  virtual const DataSet& validation() const { return *this; }
  virtual std::vector<NamedTask> TestTasks(int64_t /*context_size*/,
                                           int64_t /*target_size*/,
                                           Random /*random*/) const {
    return {};
  }

  // Data from a file notes in its options what the file held. Other contents
  // then make another recipe, and do not find this one's stored model.
  virtual void Pin(DataConfig& /*options*/) const {}

  // For data that has a format of its own for files of tasks.
  virtual absl::StatusOr<std::vector<NamedTask>> ReadTasks(
      const std::filesystem::path& /*path*/) const {
    return absl::UnimplementedError("");
  }
};

using DataRegistry = Registry<DataSet, DataConfig>;

}  // namespace np

#endif  // NP_CORE_DATA_SET_H_
