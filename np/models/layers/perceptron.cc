#include "np/models/layers/perceptron.h"

#include <ATen/Parallel.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/zeros_like.h>
#include <torch/csrc/autograd/custom_function.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <span>

#include "absl/strings/str_cat.h"
#include "np/core/random_tensor.h"

namespace np {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;
using Products = std::vector<RowProduct>;

// Without gradients, so many rows go through all the layers at a time.
constexpr int64_t kRowsInTile = 96;

// The activations of some rows.
struct Activations {
  void Forward(const Products& layers, const float* input, int depth,
               int64_t rows, float* output) {
    arena.Reset();
    batches.resize(layers.size());
    const auto allocate = [&](int floats, std::vector<float*>& pointers) {
      pointers.resize(rows);
      for (float*& row : pointers) row = arena.Allocate(floats);
    };
    allocate(depth, batches.front().sources);
    CopyToRows(input, depth, batches.front().sources);
    for (size_t i = 0; i < layers.size(); ++i) {
      if (i > 0) batches[i].sources = batches[i - 1].outputs;
      allocate(layers[i].columns(), batches[i].outputs);
      layers[i].Forward(batches[i]);
    }
    CopyFromRows(batches.back().outputs, layers.back().columns(), output);
  }

  Arena arena;
  std::vector<RowBatch> batches;
};

struct Tape : torch::CustomClassHolder {
  std::shared_ptr<const Products> layers;
  Activations activations;
};

struct PerceptronFunction : torch::autograd::Function<PerceptronFunction> {
  // NOLINTNEXTLINE(readability-identifier-naming): libtorch's name.
  static at::Tensor forward(AutogradContext* autograd, at::TensorList tensors,
                            const at::Tensor& input,
                            const std::shared_ptr<const Products>& layers) {
    const auto tape = c10::make_intrusive<Tape>();
    tape->layers = layers;
    at::Tensor output =
        at::empty({input.size(0), layers->back().columns()}, at::kFloat);
    tape->activations.Forward(*layers, input.const_data_ptr<float>(),
                              input.size(1), input.size(0),
                              output.data_ptr<float>());
    autograd->save_for_backward(tensors.vec());
    autograd->saved_data["tape"] = c10::IValue::make_capsule(tape);
    return output;
  }

  // NOLINTNEXTLINE(readability-identifier-naming): libtorch's name.
  static variable_list backward(AutogradContext* autograd,
                                const variable_list& output_gradients) {
    variable_list gradients = autograd->get_saved_variables();
    for (at::Tensor& tensor : gradients) tensor = at::zeros_like(tensor);
    const auto tape = c10::static_intrusive_pointer_cast<Tape>(
        autograd->saved_data["tape"].toCapsule());
    auto& [arena, batches] = tape->activations;
    const at::Tensor by_output = output_gradients[0].contiguous();
    arena.ZeroGradients();
    CopyToRows(by_output.const_data_ptr<float>(), by_output.size(1),
               batches.back().outputs, Arena::kToGradient);
    for (int64_t i = std::ssize(batches) - 1; i >= 0; --i) {
      (*tape->layers)[i].Backward(batches[i],
                                  gradients[2 * i].data_ptr<float>(),
                                  gradients[2 * i + 1].data_ptr<float>());
    }
    gradients.back() = by_output.sum(0);
    const at::Tensor by_input =
        at::empty({by_output.size(0), gradients[0].size(0)}, at::kFloat);
    CopyFromRows(batches.front().sources, by_input.size(1),
                 by_input.data_ptr<float>(), Arena::kToGradient);
    gradients.insert(gradients.end(), {by_input, at::Tensor()});
    return gradients;
  }
};

at::Tensor InTiles(const Products& layers, const at::Tensor& input) {
  const int64_t depth = input.size(1);
  const int64_t columns = layers.back().columns();
  at::Tensor output = at::empty({input.size(0), columns}, at::kFloat);
  const auto work = [&](int64_t first, int64_t end) {
    thread_local Activations activations;
    for (int64_t row = first; row < end; row += kRowsInTile) {
      activations.Forward(layers, input.const_data_ptr<float>() + row * depth,
                          depth, std::min(kRowsInTile, end - row),
                          output.data_ptr<float>() + row * columns);
    }
  };
  // One tile leaves the threads to its products.
  if (input.size(0) <= kRowsInTile) {
    work(0, input.size(0));
  } else {
    at::parallel_for(0, input.size(0), kRowsInTile / 2, work);
  }
  return output;
}

}  // namespace

Perceptron::Perceptron(int inputs, int width, int depth, int outputs,
                       Random random) {
  TORCH_CHECK(std::max({inputs, width, outputs}) <= kMaxUnits,
              "a perceptron's layers have at most ", kMaxUnits, " units");
  for (int i = 0; i <= depth; ++i) {
    const int64_t from = i == 0 ? inputs : width;
    const int64_t to = i == depth ? outputs : width;
    const Random own = random.Fork(i);
    const at::Tensor weight =
        UniformParameter({from, to}, from, own.Fork("weight"));
    // Keeps the signal's size through each ReLU (He et al., 2015).
    if (i < depth) weight.detach().mul_(std::sqrt(6.0));
    tensors_.push_back(named_[absl::StrCat(i, ".weight")] = weight);
    tensors_.push_back(named_[absl::StrCat(i, ".bias")] =
                           UniformParameter({to}, from, own.Fork("bias")));
  }
}

at::Tensor Perceptron::operator()(const at::Tensor& input) const {
  TORCH_CHECK(input.size(-1) == tensors_.front().size(0), "a perceptron of ",
              tensors_.front().size(0), " inputs got ", input.sizes());
  if (!device().is_cpu()) return Plain(input);
  const auto layers = packed_.Get(named_, [this](Products& products) {
    for (size_t i = 0; i < tensors_.size(); i += 2) {
      const Segment all = {0, static_cast<int>(tensors_[i].size(0))};
      products.emplace_back().Pack(
          tensors_[i].const_data_ptr<float>(),
          tensors_[i + 1].const_data_ptr<float>(), tensors_[i].size(1),
          {&all, 1}, i + 2 < tensors_.size() ? Finish::kRelu : Finish::kStore,
          /*bfloat16=*/false);
    }
  });
  const at::Tensor rows = input.flatten(0, -2).contiguous();
  return (c10::GradMode::is_enabled()
              ? PerceptronFunction::apply(at::TensorList(tensors_), rows,
                                          layers)
              : InTiles(*layers, rows))
      .unflatten(0, input.sizes().slice(0, input.dim() - 1));
}

at::Tensor Perceptron::Plain(const at::Tensor& input) const {
  at::Tensor values = input;
  for (size_t i = 0; i < tensors_.size(); i += 2) {
    values = at::linear(i == 0 ? values : values.relu(),
                        tensors_[i].t().to(input.dtype()),
                        tensors_[i + 1].to(input.dtype()));
  }
  return values;
}

}  // namespace np
