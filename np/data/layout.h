#ifndef NP_DATA_LAYOUT_H_
#define NP_DATA_LAYOUT_H_

#include <cstdint>
#include <span>

#include "absl/status/statusor.h"
#include "np/core/data_set.h"
#include "np/data/layout.pb.h"

namespace np {

// Draws the inputs of a layout.
class Sites {
 public:
  static absl::StatusOr<Sites> Create(Layout layout);

  const Shape& shape() const { return shape_; }
  std::span<const double> mixing() const { return layout_.mixing(); }

  // So many points of each output, whose values are zero.
  PointList Context(int64_t size, Random& random) const {
    return Draw(size, 0, random);
  }
  PointList Targets(int64_t size, Random& random) const {
    return Draw(size, layout_.target_shift(), random);
  }

 private:
  PointList Draw(int64_t size, double shift, Random& random) const;

  Layout layout_;
  Shape shape_;
};

}  // namespace np

#endif  // NP_DATA_LAYOUT_H_
