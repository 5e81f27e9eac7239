#ifndef NP_MODELS_LAYERS_PASS_H_
#define NP_MODELS_LAYERS_PASS_H_

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "np/models/layers/arena.h"
#include "np/models/layers/lattice.h"
#include "np/models/layers/packed_network.h"
#include "np/models/layers/row_product.h"
#include "np/models/layers/task_state.h"

namespace np {

// The U-Net's one primitive: compute these cells of this layer, and only what
// they lack. A full prediction, a tile of a large one and an autoregressive
// update differ only in which cells are asked for and which are already known.
//
// One pass serves any number of tasks, whose rows share each matrix product.
class Pass {
 public:
  // Starts an empty pass, in the memory of the last one.
  void Begin(const PackedNetwork& network);

  // Appends the rows of these cells, which Forward() will fill.
  void Require(TaskState& task, int layer, Run run, std::vector<float*>& rows);

  // Requires every stale cell of the down path.
  void RequireDownPath(TaskState& task);

  // How many cells of a layer are to be computed so far.
  int64_t Pending(int layer) const { return std::ssize(work_[layer].cells); }

  void Forward();

  // Carries the gradients in the rows' twins back to layer 0, and adds those
  // of the convolutions to `gradients`.
  void Backward(const NetworkArrays& gradients) const;

  // For rows that last as long as this pass.
  Arena& arena() { return arena_; }

 private:
  struct Cell {
    TaskState* task;
    int64_t y;
    int64_t x;
    float* row;
  };
  struct Work {
    std::vector<Cell> cells;
    std::array<RowBatch, 4> batches;  // By phase.
    float* blank = nullptr;
  };

  // The row of a cell that is not ready.
  float* Schedule(TaskState& task, int layer, int64_t y, int64_t x,
                  bool occupied);

  // A down layer's row wherever no context point reaches: its response to
  // empty space.
  float* Blank(int layer);

  // Finds the sources of a layer's cells, which may schedule earlier layers.
  void Plan(int layer);
  void PlanNeighbours(int layer, std::span<const Cell> cells);

  const PackedNetwork* network_ = nullptr;
  Arena arena_;
  float* zeros_ = nullptr;
  std::vector<Work> work_;  // By layer.
  // The maps of up layers that point into the arena.
  std::vector<CellMap*> borrowed_;
  std::vector<float*> lines_;
};

}  // namespace np

#endif  // NP_MODELS_LAYERS_PASS_H_
