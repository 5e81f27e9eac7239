#include "np/models/layers/workspace.h"

#include <algorithm>
#include <cmath>

namespace np {
namespace {

// Targets are visited in strips so many cells high, which keeps tiles compact.
constexpr double kStrip = 64;

thread_local std::vector<std::unique_ptr<Workspace>> idle_workspaces;

}  // namespace

CheckedPoints::CheckedPoints(const Lattice& lattice, const Inputs& inputs,
                             int channels)
    : inputs_{inputs.x.contiguous(), inputs.channel.contiguous()} {
  TORCH_CHECK(inputs.x.sizes().equals({tasks(), size(), lattice.dims()}),
              "a network of ", lattice.dims(), " input dimensions got inputs ",
              inputs.x.sizes(), " with channels ", inputs.channel.sizes());
  const double* x = inputs_.x.const_data_ptr<double>();
  for (const int64_t channel :
       std::span(inputs_.channel.const_data_ptr<int64_t>(), tasks() * size())) {
    if (channel != kPadding) {
      TORCH_CHECK(channel >= 0 && channel < channels,
                  "a point has the channel ", channel, ", and there are only ",
                  channels);
      const absl::Status status = lattice.Check(x);
      TORCH_CHECK(status.ok(), status.message());
    }
    x += lattice.dims();
  }
}

CheckedPoints::CheckedPoints(const Architecture& architecture,
                             const Points& context)
    : CheckedPoints(architecture.lattice, context.inputs,
                    architecture.shape.channels()) {
  TORCH_CHECK(context.y.sizes() == inputs_.channel.sizes(), "values ",
              context.y.sizes(), " came with inputs ", inputs_.x.sizes());
  y_ = context.y.contiguous();
}

CheckedPoints::CheckedPoints(const Architecture& architecture,
                             const Inputs& targets)
    : CheckedPoints(architecture.lattice, targets, architecture.shape.outputs) {
}

PointsView CheckedPoints::operator[](int64_t task) const {
  const int64_t first = task * size();
  return {inputs_.x.const_data_ptr<double>() + first * inputs_.x.size(2),
          inputs_.channel.const_data_ptr<int64_t>() + first,
          y_.defined() ? y_.const_data_ptr<double>() + first : nullptr, size()};
}

Workspace::Lease Workspace::Take() {
  if (idle_workspaces.empty()) return Lease(new Workspace);
  Lease lease(idle_workspaces.back().release());
  idle_workspaces.pop_back();
  return lease;
}

void Workspace::Recycle::operator()(Workspace* workspace) const {
  idle_workspaces.emplace_back(workspace);
}

std::span<TaskState> Workspace::Encode(const PackedNetwork& network,
                                       const CheckedPoints& context,
                                       int64_t first, int64_t end) {
  if (std::ssize(tasks_) < end - first) tasks_.resize(end - first);
  for (int64_t b = first; b < end; ++b) {
    tasks_[b - first].Reset(*network.architecture);
    np::Encode(network, context[b], tasks_[b - first]);
  }
  return std::span(tasks_).first(end - first);
}

void Workspace::Decode(const PackedNetwork& network, std::span<TaskState> tasks,
                       const CheckedPoints& targets, int64_t first, bool tiled,
                       float* features) {
  const Lattice& lattice = network.architecture->lattice;
  decoder_.Begin(network);
  for (int64_t b = first; b < first + std::ssize(tasks); ++b) {
    const PointsView points = targets[b];
    order_.clear();
    for (int64_t n = 0; n < points.size; ++n) {
      if (points.channel[n] == kPadding) continue;
      const auto [y, x] = lattice.Locate(points.x + n * lattice.dims());
      order_.emplace_back(std::floor(y / kStrip), x, n);
    }
    std::ranges::sort(order_);
    for (const auto& [strip, x, n] : order_) {
      if (tiled && decoder_.Full()) {
        decoder_.Forward(features);
        decoder_.Begin(network);
      }
      decoder_.Add(tasks[b - first], points.x + n * lattice.dims(),
                   points.channel[n], b * points.size + n);
    }
  }
  decoder_.Forward(features);
}

}  // namespace np
