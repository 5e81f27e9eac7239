#include "np/models/kriging/neighbourhood.h"

#include <ATen/Parallel.h>
#include <ATen/ops/full.h>
#include <ATen/ops/tensor.h>

#include <algorithm>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace np {

Neighbourhoods Neighbourhoods::Find(std::span<const PointIndex> tasks,
                                    const Inputs& targets, int count) {
  const int64_t dims = targets.x.size(2);
  const int64_t size = targets.size();
  const at::Tensor channels = targets.channel.contiguous();
  const auto* channel = channels.const_data_ptr<int64_t>();
  PointList points = {ToVector(targets.x),
                      {channel, channel + channels.numel()},
                      std::vector<double>(channels.numel())};
  std::vector<std::vector<int64_t>> found(points.size());
  at::parallel_for(0, points.size(), 64, [&](int64_t first, int64_t end) {
    for (int64_t t = first; t < end; ++t) {
      if (channel[t] == kPadding) continue;
      found[t] =
          tasks[t / size].Neighbours(&points.x[t * dims], channel[t], count);
    }
  });

  int64_t most = 1;
  for (const auto& own : found) most = std::max(most, std::ssize(own));
  at::Tensor neighbours = at::full({points.size(), most}, -1, at::kLong);
  auto* row = neighbours.data_ptr<int64_t>();
  absl::flat_hash_map<int64_t, int64_t> listed;  // Of one task.
  for (int64_t t = 0; t < std::ssize(found); ++t, row += most) {
    if (t % size == 0) listed.clear();
    const PointList& context = tasks[t / size].points();
    std::ranges::transform(found[t], row, [&](int64_t point) {
      const auto [entry, is_new] = listed.try_emplace(point, points.size());
      if (is_new) {
        const auto x = context.x.begin() + point * dims;
        points.x.insert(points.x.end(), x, x + dims);
        points.channel.push_back(context.channel[point]);
        points.y.push_back(context.y[point]);
      }
      return entry->second;
    });
  }
  return {at::tensor(points.x, at::kDouble).view({points.size(), dims}),
          at::tensor(points.channel, at::kLong).clamp_min_(0),
          at::tensor(points.y, at::kDouble), neighbours};
}

}  // namespace np
