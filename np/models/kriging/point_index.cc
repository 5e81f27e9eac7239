#include "np/models/kriging/point_index.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace np {
namespace {

uint64_t Mixed(uint64_t hash, double value) {
  hash = (hash ^ std::bit_cast<uint64_t>(value)) * 0x9E3779B97F4A7C15;
  hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93;
  return hash ^ hash >> 32;
}

}  // namespace

PointIndex::PointIndex(const Shape& shape, std::vector<double> metric, int axis)
    : dims_(shape.input_dims),
      metric_(std::move(metric)),
      axis_(axis),
      sorted_(shape.channels()) {}

void PointIndex::Add(const double* x, const int64_t* channel, const double* y,
                     int64_t count) {
  std::vector<std::vector<int64_t>> added(sorted_.size());
  for (int64_t i = 0; i < count; ++i) {
    if (channel[i] < 0) continue;
    added.at(channel[i]).push_back(points_.size());
    points_.x.insert(points_.x.end(), x + i * dims_, x + (i + 1) * dims_);
    points_.channel.push_back(channel[i]);
    points_.y.push_back(y[i]);
    uint64_t hash = Mixed(channel[i], y[i]);
    for (size_t d = 0; d < metric_.size(); ++d) {
      hash = Mixed(hash, x[i * dims_ + d]);
    }
    lots_.push_back(Mixed(hash, copies_[hash]++));
  }
  const auto key = [this](int64_t point) { return Input(point)[axis_]; };
  for (size_t c = 0; c < sorted_.size(); ++c) {
    std::vector<int64_t>& all = sorted_[c];
    if (added[c].size() == 1) {
      all.insert(std::ranges::upper_bound(all, key(added[c][0]), {}, key),
                 added[c][0]);
    } else if (!added[c].empty()) {
      std::ranges::sort(added[c], {}, key);
      const auto middle = all.insert_range(all.end(), added[c]);
      std::ranges::inplace_merge(all, middle, {}, key);
    }
  }
}

std::vector<int64_t> PointIndex::Neighbours(const double* x, int64_t channel,
                                            int count) const {
  std::vector<int64_t> others;
  for (int64_t c = 0; c < std::ssize(sorted_); ++c) {
    if (c != channel && !sorted_[c].empty()) others.push_back(c);
  }
  const int64_t share = count / (std::ssize(others) + 2);
  std::vector<int64_t> found;
  found.reserve(count);
  AddNearest(x, channel, count - share * std::ssize(others), 0, found);
  const int64_t anchors = std::min(std::ssize(found), share * 2 / 3);
  for (const int64_t other : others) {
    const size_t first = found.size();
    AddNearest(x, other, share - anchors, first, found);
    for (int64_t i = 0; i < anchors; ++i) {
      AddNearest(Input(found[i]), other, 1, first, found);
    }
  }
  return found;
}

// Walks outwards along the axis, until that alone is too far.
void PointIndex::AddNearest(const double* x, int64_t channel, int64_t count,
                            size_t first, std::vector<int64_t>& found) const {
  if (count == 0) return;
  using Candidate = std::pair<double, int64_t>;  // A squared distance, a point.
  const auto nearer = [this](const Candidate& a, const Candidate& b) {
    return a.first != b.first ? a.first < b.first
                              : lots_[a.second] < lots_[b.second];
  };
  const auto square = [&](int64_t point, size_t d) {
    const double gap = (Input(point)[d] - x[d]) * metric_[d];
    return gap * gap;
  };
  const std::span<const int64_t> taken = std::span(found).subspan(first);
  const std::vector<int64_t>& all = sorted_[channel];
  auto right = std::ranges::lower_bound(
      all, x[axis_], {}, [this](int64_t point) { return Input(point)[axis_]; });
  auto left = right;
  thread_local std::vector<Candidate> best;  // The nearest first.
  best.clear();
  while (left != all.begin() || right != all.end()) {
    const bool leftwards = right == all.end() ||
                           (left != all.begin() &&
                            square(left[-1], axis_) <= square(*right, axis_));
    Candidate next = {0, leftwards ? *--left : *right++};
    next.first = square(next.second, axis_);
    const bool full = std::ssize(best) == count;
    if (full && next.first > best.back().first) break;
    for (size_t d = 0; d < metric_.size(); ++d) {
      if (d != axis_) next.first += square(next.second, d);
    }
    if ((full && !nearer(next, best.back())) ||
        std::ranges::contains(taken, next.second)) {
      continue;
    }
    if (full) best.pop_back();
    best.insert(std::ranges::upper_bound(best, next, nearer), next);
  }
  for (const auto& [distance, point] : best) found.push_back(point);
}

}  // namespace np
