#ifndef NP_MODELS_LAYERS_WORKSPACE_H_
#define NP_MODELS_LAYERS_WORKSPACE_H_

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <memory>
#include <span>
#include <tuple>
#include <vector>

#include "np/core/task.h"
#include "np/models/layers/decoder.h"
#include "np/models/layers/encoder.h"
#include "np/models/layers/packed_network.h"
#include "np/models/layers/task_state.h"

namespace np {

// A batch that has been checked against a network, as plain arrays.
class CheckedPoints {
 public:
  CheckedPoints(const Architecture& architecture, const Points& context);
  CheckedPoints(const Architecture& architecture, const Inputs& targets);

  int64_t tasks() const { return inputs_.tasks(); }
  int64_t size() const { return inputs_.size(); }
  PointsView operator[](int64_t task) const;

 private:
  CheckedPoints(const Lattice& lattice, const Inputs& inputs, int channels);

  Inputs inputs_;
  at::Tensor y_;
};

// The memory that one thread needs to run a network. Workspaces are recycled,
// so that in the steady state nothing is allocated.
class Workspace {
 public:
  struct Recycle {
    void operator()(Workspace* workspace) const;
  };
  using Lease = std::unique_ptr<Workspace, Recycle>;

  static Lease Take();

  // New states for the tasks [first, end), which last until the next call.
  std::span<TaskState> Encode(const PackedNetwork& network,
                              const CheckedPoints& context, int64_t first,
                              int64_t end);

  // Fills the part of `features` [B, N, width] that belongs to the tasks from
  // `first` on. Unless it is `tiled`, the decoder keeps all that its Backward()
  // needs.
  void Decode(const PackedNetwork& network, std::span<TaskState> tasks,
              const CheckedPoints& targets, int64_t first, bool tiled,
              float* features);

  Decoder& decoder() { return decoder_; }

  // For weights that change with every use.
  PackedNetwork& network() { return network_; }

 private:
  PackedNetwork network_;
  std::vector<TaskState> tasks_;
  Decoder decoder_;
  // (strip of the lattice, x, index) of one task's targets.
  std::vector<std::tuple<double, double, int64_t>> order_;
};

}  // namespace np

#endif  // NP_MODELS_LAYERS_WORKSPACE_H_
