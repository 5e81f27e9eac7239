// The lattice of cells that a convolutional network lives on. It always has
// two axes: with one input dimension, every cell has y = 0.

#ifndef NP_MODELS_LAYERS_LATTICE_H_
#define NP_MODELS_LAYERS_LATTICE_H_

#include <array>
#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "np/models/layers/conv_network.pb.h"

namespace np {

// The cells [first, end) along one axis.
struct Span {
  int64_t size() const { return end - first; }
  bool Contains(int64_t cell) const { return first <= cell && cell < end; }

  int64_t first = 0;
  int64_t end = 0;
};

struct Box {
  bool Contains(int64_t at_y, int64_t at_x) const {
    return y.Contains(at_y) && x.Contains(at_x);
  }

  Span y;
  Span x;
};

// Neighbours along the x axis.
struct Run {
  int64_t y = 0;
  Span x;
};

class Lattice {
 public:
  static absl::StatusOr<Lattice> Create(const ConvNetworkOptions& options,
                                        int dims);

  int dims() const { return dims_; }
  double points_per_unit() const { return points_per_unit_; }
  bool finite() const { return finite_; }

  // The input at cell 0, in one input dimension.
  double origin(int dim) const { return origin_[2 - dims_ + dim]; }

  // The cells that exist after `level` halvings.
  Box Bounds(int level) const;

  // Where an input lies, as (y, x) in cells.
  std::array<double, 2> Locate(const double* input) const {
    return {dims_ == 2 ? (input[0] - origin_[0]) * points_per_unit_ : 0,
            (input[dims_ - 1] - origin_[1]) * points_per_unit_};
  }

  // Fails for an input that is not on the lattice.
  absl::Status Check(const double* input) const;

 private:
  int dims_ = 1;
  double points_per_unit_ = 1;
  bool finite_ = false;
  std::array<double, 2> origin_ = {};
  std::array<Span, 2> cells_ = {};
};

// The cells that a Gaussian around one input reaches, with its values there.
struct Footprint {
  // Both `scale` and `radius` are in cells.
  void Place(const Lattice& lattice, const double* input, double scale,
             double radius);

  Box box;
  std::vector<Run> runs;
  // For each cell of the runs: w = exp(-r^2 / (2 scale^2)), and its derivative
  // by log(scale).
  std::vector<float> weights;
  std::vector<float> slopes;
};

}  // namespace np

#endif  // NP_MODELS_LAYERS_LATTICE_H_
