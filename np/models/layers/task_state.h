#ifndef NP_MODELS_LAYERS_TASK_STATE_H_
#define NP_MODELS_LAYERS_TASK_STATE_H_

#include <memory>
#include <vector>

#include "np/models/layers/architecture.h"
#include "np/models/layers/arena.h"
#include "np/models/layers/cell_map.h"
#include "np/models/layers/lattice.h"

namespace np {

// What a network has computed for one task. The encoder's output and the down
// path last from one pass to the next: a new point makes only a few of their
// cells stale. It would make the whole up path stale, so that is not kept.
class TaskState {
 public:
  // Starts over, with no context.
  void Reset(const Architecture& architecture);

  // Marks all of the down path that depends on these cells of layer 0 as
  // occupied and stale.
  void Invalidate(const Architecture& architecture, Box box);

  // A copy that shares every row with this one until either changes it.
  TaskState Fork();

  CellMap& layer(int index) { return layers_[index]; }
  Arena& arena() { return *arena_; }

 private:
  std::vector<CellMap> layers_;
  std::shared_ptr<Arena> arena_ = std::make_shared<Arena>();
  // These hold rows from before a fork, which no one writes to any more.
  std::vector<std::shared_ptr<Arena>> frozen_;
};

}  // namespace np

#endif  // NP_MODELS_LAYERS_TASK_STATE_H_
