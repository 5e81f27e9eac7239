#include "np/models/layers/grid_function.h"

#include <ATen/Parallel.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/zeros_like.h>
#include <torch/csrc/autograd/custom_function.h>

#include <algorithm>
#include <deque>
#include <vector>

#include "np/models/layers/network_function.h"
#include "np/models/layers/pass.h"

namespace np {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

// Tasks share a pass until it has about so many cells, which stay in cache.
constexpr int64_t kCellsInPass = 2048;

struct Call {
  int64_t TasksInPass() const {
    return at::divup(kCellsInPass, to.y.size() * to.x.size());
  }

  at::Tensor EmptyOutput(int64_t tasks) const {
    return at::empty(
        {tasks, to.y.size(), to.x.size(), architecture->layers.back().channels},
        at::kFloat);
  }

  const Architecture* architecture;
  Box from;
  Box to;
};

// Its tensors are [tasks, height, width, channels], and contiguous.
class GridPass {
 public:
  void Forward(const PackedNetwork& network, const Call& call,
               const at::Tensor& input, const at::Tensor& output) {
    const Architecture& architecture = *call.architecture;
    tasks_.resize(input.size(0));
    inputs_.clear();
    outputs_.clear();
    pass_.Begin(network);
    for (TaskState& task : tasks_) {
      task.Reset(architecture);
      for (int64_t y = call.from.y.first; y < call.from.y.end; ++y) {
        for (int64_t x = call.from.x.first; x < call.from.x.end; ++x) {
          Page& page = task.layer(0).Edit(y, x, task.arena());
          page.ready |= Page::Bit(x);
          inputs_.push_back(page.rows[Page::Slot(x)] =
                                task.arena().Allocate(input.size(3)));
        }
      }
      task.Invalidate(architecture, call.from);
      for (int64_t y = call.to.y.first; y < call.to.y.end; ++y) {
        pass_.Require(task, std::ssize(architecture.layers) - 1, {y, call.to.x},
                      outputs_);
      }
    }
    CopyToRows(input.const_data_ptr<float>(), input.size(3), inputs_);
    pass_.Forward();
    CopyFromRows(outputs_, output.size(3), output.data_ptr<float>());
  }

  void Backward(const at::Tensor& by_output, const NetworkArrays& by_weights,
                const at::Tensor& by_input) {
    for (TaskState& task : tasks_) task.arena().ZeroGradients();
    pass_.arena().ZeroGradients();
    CopyToRows(by_output.const_data_ptr<float>(), by_output.size(3), outputs_,
               Arena::kToGradient);
    pass_.Backward(by_weights);
    CopyFromRows(inputs_, by_input.size(3), by_input.data_ptr<float>(),
                 Arena::kToGradient);
  }

 private:
  std::vector<TaskState> tasks_;
  Pass pass_;
  std::vector<float*> inputs_;
  std::vector<float*> outputs_;
};

struct Tape : torch::CustomClassHolder {
  explicit Tape(Call call) : call(call) {}

  Call call;
  PackedNetwork network;
  std::deque<GridPass> passes;
};

struct GridFunction : torch::autograd::Function<GridFunction> {
  // NOLINTNEXTLINE(readability-identifier-naming): libtorch's name.
  static at::Tensor forward(AutogradContext* autograd, at::TensorList folded,
                            const at::Tensor& input, const Call& call) {
    const auto tape = c10::make_intrusive<Tape>(call);
    tape->network.Pack(*call.architecture, ArraysOf(folded));
    at::Tensor output = call.EmptyOutput(input.size(0));
    const int64_t step = call.TasksInPass();
    for (int64_t b = 0; b < input.size(0); b += step) {
      tape->passes.emplace_back().Forward(tape->network, call,
                                          input.slice(0, b, b + step),
                                          output.slice(0, b, b + step));
    }
    variable_list saved = folded.vec();
    saved.push_back(input);
    autograd->save_for_backward(saved);
    autograd->saved_data["tape"] = c10::IValue::make_capsule(tape);
    return output;
  }

  // NOLINTNEXTLINE(readability-identifier-naming): libtorch's name.
  static variable_list backward(AutogradContext* autograd,
                                const variable_list& output_gradients) {
    variable_list gradients = autograd->get_saved_variables();
    for (at::Tensor& tensor : gradients) tensor = at::zeros_like(tensor);
    const NetworkArrays arrays =
        ArraysOf(at::TensorList(gradients).slice(0, gradients.size() - 1));
    const auto tape = c10::static_intrusive_pointer_cast<Tape>(
        autograd->saved_data["tape"].toCapsule());
    const at::Tensor by_output = output_gradients[0].contiguous();
    const int64_t step = tape->call.TasksInPass();
    for (int64_t b = 0; b < by_output.size(0); b += step) {
      tape->passes[b / step].Backward(by_output.slice(0, b, b + step), arrays,
                                      gradients.back().slice(0, b, b + step));
    }
    gradients.emplace_back();  // For the Call.
    return gradients;
  }
};

at::Tensor ChannelsLast(const Patch& patch) {
  return patch.values.permute({0, 2, 3, 1}).contiguous();
}

}  // namespace

Patch TunedUNet(const PackedNetwork& network, const Patch& input,
                const Box& box) {
  const Call call = {network.architecture, input.box, box};
  const at::Tensor cells = ChannelsLast(input);
  const at::Tensor output = call.EmptyOutput(cells.size(0));
  at::parallel_for(0, cells.size(0), 1, [&](int64_t first, int64_t end) {
    thread_local GridPass pass;
    for (int64_t b = first; b < end; b += call.TasksInPass()) {
      const int64_t last = std::min(b + call.TasksInPass(), end);
      pass.Forward(network, call, cells.slice(0, b, last),
                   output.slice(0, b, last));
    }
  });
  return {output.permute({0, 3, 1, 2}), box};
}

Patch DifferentiableUNet(const Architecture& architecture,
                         at::TensorList folded, const Patch& input,
                         const Box& box) {
  return {GridFunction::apply(folded, ChannelsLast(input),
                              Call{&architecture, input.box, box})
              .permute({0, 3, 1, 2}),
          box};
}

}  // namespace np
