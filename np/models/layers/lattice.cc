#include "np/models/layers/lattice.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"

namespace np {
namespace {

// Out to here a double still places an input to 1/4000 of a cell.
constexpr int64_t kUnbounded = int64_t{1} << 40;
constexpr int64_t kMaxDomainCells = int64_t{1} << 20;

Span Around(double centre, double radius, Span bounds) {
  return {std::max<int64_t>(std::ceil(centre - radius), bounds.first),
          std::min<int64_t>(std::floor(centre + radius) + 1, bounds.end)};
}

}  // namespace

absl::StatusOr<Lattice> Lattice::Create(const ConvNetworkOptions& options,
                                        int dims) {
  if (dims > 2) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "a convolutional network takes 1 or 2 input dimensions, not %d", dims));
  }
  Lattice lattice;
  lattice.dims_ = dims;
  lattice.points_per_unit_ = options.points_per_unit();
  lattice.finite_ = !options.domain().empty();
  lattice.cells_.fill({-2 * kUnbounded, 2 * kUnbounded});
  if (!lattice.finite_) return lattice;

  if (options.domain_size() != dims) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "the data has %d input dimensions, but `domain` is given %d times",
        dims, options.domain_size()));
  }
  const int64_t multiple = int64_t{1} << options.levels();
  double total = 1;
  int axis = 2 - dims;
  for (const auto& interval : options.domain()) {
    const double cells =
        (interval.upper() - interval.lower()) * options.points_per_unit();
    const double whole = std::round(cells / multiple) * multiple;
    total *= whole;
    const bool fits = whole > 0 && std::abs(cells - whole) < 1e-3;
    if (!fits || total > kMaxDomainCells) {
      return absl::InvalidArgumentError(
          absl::StrFormat("the domain [%g, %g] spans %g cells, but must span a "
                          "positive multiple "
                          "of 2^levels = %d, and at most %d cells in all",
                          interval.lower(), interval.upper(), cells, multiple,
                          kMaxDomainCells));
    }
    lattice.origin_[axis] = interval.lower();
    lattice.cells_[axis++] = {0, static_cast<int64_t>(whole)};
  }
  return lattice;
}

Box Lattice::Bounds(int level) const {
  const auto halve = [level](Span span) {
    return Span{span.first >> level, span.end >> level};
  };
  return {dims_ == 2 ? halve(cells_[0]) : Span{0, 1}, halve(cells_[1])};
}

absl::Status Lattice::Check(const double* input) const {
  for (int dim = 0; dim < dims_; ++dim) {
    const Span cells =
        finite_ ? cells_[2 - dims_ + dim] : Span{-kUnbounded, kUnbounded};
    const double lower = origin(dim) + cells.first / points_per_unit_;
    const double upper = origin(dim) + cells.end / points_per_unit_;
    if (input[dim] >= lower && input[dim] <= upper) continue;
    return absl::InvalidArgumentError(
        absl::StrFormat("the input %g is outside the model's domain [%g, %g]",
                        input[dim], lower, upper));
  }
  return absl::OkStatus();
}

void Footprint::Place(const Lattice& lattice, const double* input, double scale,
                      double radius) {
  const auto [y, x] = lattice.Locate(input);
  const Box bounds = lattice.Bounds(0);
  box = {Around(y, radius, bounds.y), Around(x, radius, bounds.x)};
  runs.clear();
  weights.clear();
  slopes.clear();
  // Along a run, the ratio of neighbouring weights shrinks by a constant.
  const double precision = 1 / (scale * scale);
  const double shrink = std::exp(-precision);
  for (int64_t line = box.y.first; line < box.y.end; ++line) {
    const double dy2 = (line - y) * (line - y);
    const Span span =
        Around(x, std::sqrt(std::max(0.0, radius * radius - dy2)), bounds.x);
    if (span.first >= span.end) continue;
    runs.push_back({line, span});
    double dx = span.first - x;
    double weight = std::exp(-0.5 * precision * (dx * dx + dy2));
    double ratio = std::exp(-precision * (dx + 0.5));
    weights.resize(weights.size() + span.size());
    slopes.resize(weights.size());
    for (size_t i = weights.size() - span.size(); i < weights.size(); ++i) {
      weights[i] = weight;
      slopes[i] = weight * precision * (dx * dx + dy2);
      weight *= ratio;
      ratio *= shrink;
      dx += 1;
    }
  }
}

}  // namespace np
