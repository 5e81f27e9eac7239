#ifndef NP_MODELS_KRIGING_POINT_INDEX_H_
#define NP_MODELS_KRIGING_POINT_INDEX_H_

#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "np/core/data_set.h"

namespace np {

// One task's context, for finding the points that tell most about a target.
// What it finds does not depend on the order in which points were added.
class PointIndex {
 public:
  // Distances are Euclidean, after the first inputs are multiplied by `metric`.
  // Searches are quickest if the points spread most along the input `axis`.
  PointIndex(const Shape& shape, std::vector<double> metric, int axis = 0);

  // Padding is left out.
  void Add(const double* x, const int64_t* channel, const double* y,
           int64_t count);

  const PointList& points() const { return points_; }

  // At most `count` points. The target's own channel gets two shares of them
  // and each other channel one. The others' lie near the target, and near the
  // own channel's, where they show how the channels differ.
  std::vector<int64_t> Neighbours(const double* x, int64_t channel,
                                  int count) const;

 private:
  const double* Input(int64_t point) const { return &points_.x[point * dims_]; }

  // Appends the `count` points of a channel that are nearest to x, and not yet
  // in `found` from `first` on.
  void AddNearest(const double* x, int64_t channel, int64_t count, size_t first,
                  std::vector<int64_t>& found) const;

  int dims_;
  std::vector<double> metric_;
  int axis_;
  PointList points_;
  // Of equally near points, those with the lowest lots are taken. A lot is a
  // hash of the point and of how many equal ones came before, so that many
  // measurements at one input give a fair sample of their values.
  std::vector<uint64_t> lots_;
  absl::flat_hash_map<uint64_t, int32_t> copies_;
  // The points of each channel, along the axis.
  std::vector<std::vector<int64_t>> sorted_;
};

}  // namespace np

#endif  // NP_MODELS_KRIGING_POINT_INDEX_H_
