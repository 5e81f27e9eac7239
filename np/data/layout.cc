#include "np/data/layout.h"

#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"

namespace np {

absl::StatusOr<Sites> Sites::Create(Layout layout) {
  constexpr int kMaxOutputs = 64;
  if (layout.min_input() > layout.max_input()) {
    return absl::InvalidArgumentError("min_input exceeds max_input");
  }
  if (layout.mixing().empty()) layout.add_mixing(1);
  const int outputs = std::lround(std::sqrt(layout.mixing_size()));
  if (outputs * outputs != layout.mixing_size() || outputs > kMaxOutputs) {
    return absl::InvalidArgumentError(
        absl::StrCat("mixing has ", layout.mixing_size(),
                     " entries, but must be a square matrix of at most ",
                     kMaxOutputs, " rows"));
  }
  Sites sites;
  sites.shape_ = {.input_dims = layout.input_dims(), .outputs = outputs};
  sites.layout_ = std::move(layout);
  return sites;
}

PointList Sites::Draw(int64_t size, double shift, Random& random) const {
  PointList points;
  points.y.resize(size * shape_.outputs);
  points.x.resize(points.size() * shape_.input_dims);
  for (double& x : points.x) {
    x = shift + random.Uniform(layout_.min_input(), layout_.max_input());
  }
  for (int output = 0; output < shape_.outputs; ++output) {
    points.channel.insert(points.channel.end(), size, output);
  }
  return points;
}

}  // namespace np
