#include "np/models/layers/task_state.h"

#include <algorithm>
#include <utility>

namespace np {
namespace {

// Output o of a down layer reads the inputs 2 o - pad, ..., 2 o + pad, and one
// more if it pools.
Span Reach(Span input, int pad, bool pooled, Span bounds) {
  return {std::max((input.first - pad - pooled + 1) >> 1, bounds.first),
          std::min(((input.end - 1 + pad) >> 1) + 1, bounds.end)};
}

}  // namespace

void TaskState::Reset(const Architecture& architecture) {
  layers_.resize(architecture.layers.size());
  for (CellMap& layer : layers_) layer.Clear();
  arena_->Reset();
  frozen_.clear();
  // Near an edge, empty space no longer gives one constant response.
  if (architecture.lattice.finite()) {
    Invalidate(architecture, architecture.lattice.Bounds(0));
  }
}

void TaskState::Invalidate(const Architecture& architecture, Box box) {
  const int pad = architecture.kernel / 2;
  for (int index = 1; !architecture.layers[index].up; ++index) {
    const Layer& layer = architecture.layers[index];
    const Box bounds = architecture.lattice.Bounds(layer.level);
    box = {Reach(box.y, pad, layer.pooled, bounds.y),
           Reach(box.x, pad, layer.pooled, bounds.x)};
    uint64_t newly_stale = 0;
    for (int64_t y = box.y.first; y < box.y.end; ++y) {
      for (int64_t x = box.x.first; x < box.x.end;) {
        const int64_t count =
            std::min<int64_t>(box.x.end - x, 64 - Page::Slot(x));
        const uint64_t cells = ~uint64_t{0} >> (64 - count) << Page::Slot(x);
        Page& page = layers_[index].Edit(y, x, *arena_);
        newly_stale |= cells & (page.ready | ~page.occupied);
        page.occupied |= cells;
        page.ready &= ~cells;
        x += count;
      }
    }
    // Whatever depends on a stale cell is stale already.
    if (newly_stale == 0) return;
  }
}

TaskState TaskState::Fork() {
  if (!arena_->empty()) {
    frozen_.push_back(std::exchange(arena_, std::make_shared<Arena>()));
  }
  TaskState fork;
  fork.layers_ = layers_;
  fork.frozen_ = frozen_;
  return fork;
}

}  // namespace np
