#include "np/models/layers/encoder.h"

#include <algorithm>

namespace np {
namespace {

// In length scales. A weight there is 2e-11, so that even after the division
// by kDensityOffset the cut is lost in float32's rounding.
constexpr double kRadius = 7;

const Footprint& Place(const PackedNetwork& network, PointsView points,
                       int64_t n) {
  thread_local Footprint footprint;
  const Lattice& lattice = network.architecture->lattice;
  const double scale = network.encoder_scales[points.channel[n]];
  footprint.Place(lattice, points.x + n * lattice.dims(), scale,
                  kRadius * scale);
  return footprint;
}

// A row that may be written to. The sums of w y follow its 2 * channels
// entries.
float* OwnRow(TaskState& task, int64_t y, int64_t x, int channels) {
  Page& page = task.layer(0).Edit(y, x, task.arena());
  float*& row = page.rows[Page::Slot(x)];
  const uint64_t bit = Page::Bit(x);
  if (page.owned & bit) return row;
  float* own = task.arena().Allocate(3 * channels);
  if (page.ready & bit) {
    std::copy_n(row, 3 * channels, own);
  } else {
    std::fill_n(own, 3 * channels, 0.0F);
  }
  page.owned |= bit;
  page.ready |= bit;
  return row = own;
}

}  // namespace

void Encode(const PackedNetwork& network, PointsView points, TaskState& task) {
  const int channels = network.architecture->shape.channels();
  for (int64_t n = 0; n < points.size; ++n) {
    const int64_t c = points.channel[n];
    if (c < 0) continue;
    const Footprint& footprint = Place(network, points, n);
    const float* weight = footprint.weights.data();
    const float y = points.y[n];
    for (const Run& run : footprint.runs) {
      for (int64_t x = run.x.first; x < run.x.end; ++x, ++weight) {
        float* row = OwnRow(task, run.y, x, channels);
        const float density = row[2 * c] += *weight;
        const float sum = row[2 * channels + c] += *weight * y;
        row[2 * c + 1] = sum / (density + kDensityOffset);
      }
    }
    task.Invalidate(*network.architecture, footprint.box);
  }
}

void EncodeBackward(const PackedNetwork& network, PointsView points,
                    TaskState& task, float* log_scale_gradients) {
  for (int64_t n = 0; n < points.size; ++n) {
    const int64_t c = points.channel[n];
    if (c < 0) continue;
    const Footprint& footprint = Place(network, points, n);
    const float* slope = footprint.slopes.data();
    const float y = points.y[n];
    float sum = 0;
    for (const Run& run : footprint.runs) {
      for (int64_t x = run.x.first; x < run.x.end; ++x, ++slope) {
        const float* row =
            task.layer(0).Find(run.y, x)->rows[Page::Slot(x)] + 2 * c;
        const float* gradient = row + Arena::kToGradient;
        // d density / d w = 1, and d value / d w = (y - value) / denominator.
        sum += *slope * (gradient[0] + gradient[1] * (y - row[1]) /
                                           (row[0] + kDensityOffset));
      }
    }
    log_scale_gradients[c] += sum;
  }
}

}  // namespace np
