#include "np/models/layers/network_function.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/zeros.h>
#include <ATen/ops/zeros_like.h>
#include <torch/csrc/autograd/custom_function.h>

#include <span>
#include <utility>

namespace np {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

// Convolving and then averaging pairs is one convolution at stride 2, with the
// mean of the kernel and its shift.
at::Tensor FoldPooling(const at::Tensor& weight, int kernel, int dims) {
  at::Tensor folded = weight.unflatten(0, std::vector<int64_t>(dims, kernel));
  for (int axis = 0; axis < dims; ++axis) {
    const at::Tensor half = folded.mul(0.5);
    const at::Tensor zeros = at::zeros_like(half.narrow(axis, 0, 1));
    folded = at::cat({half, zeros}, axis).add(at::cat({zeros, half}, axis));
  }
  return folded;
}

// The 1x1 convolution commutes with the decoder, if its bias is weighted by the
// decoder's total weight.
at::Tensor FoldReadout(const NetworkWeights& weights, int width) {
  const at::Tensor final =
      at::cat({weights.final.weight, weights.final.bias.unsqueeze(0)});
  const at::Tensor readout = weights.linear.weight.defined()
                                 ? at::cat({final.mm(weights.linear.weight),
                                            weights.linear.bias.unsqueeze(0)})
                                 : at::constant_pad_nd(final, {0, 0, 0, 1});
  return readout.unflatten(1, {-1, width}).transpose(0, 1).contiguous();
}

// What the backward pass needs of the forward pass.
struct Tape : torch::CustomClassHolder {
  explicit Tape(CheckedPoints context) : context(std::move(context)) {}

  CheckedPoints context;
  Workspace::Lease workspace = Workspace::Take();
  std::span<TaskState> tasks;
};

struct Call {
  const Architecture& architecture;
  const CheckedPoints& context;
  const CheckedPoints& targets;
};

struct NetworkFunction : torch::autograd::Function<NetworkFunction> {
  // NOLINTNEXTLINE(readability-identifier-naming): libtorch's name.
  static at::Tensor forward(AutogradContext* autograd, at::TensorList folded,
                            const Call& call) {
    const auto tape = c10::make_intrusive<Tape>(call.context);
    Workspace& workspace = *tape->workspace;
    workspace.network().Pack(call.architecture, ArraysOf(folded));
    tape->tasks = workspace.Encode(workspace.network(), call.context, 0,
                                   call.context.tasks());
    at::Tensor features = at::zeros(
        {call.targets.tasks(), call.targets.size(), call.architecture.width},
        at::kFloat);
    workspace.Decode(workspace.network(), tape->tasks, call.targets, 0,
                     /*tiled=*/false, features.data_ptr<float>());
    autograd->save_for_backward(folded.vec());
    autograd->saved_data["tape"] = c10::IValue::make_capsule(tape);
    return features;
  }

  // NOLINTNEXTLINE(readability-identifier-naming): libtorch's name.
  static variable_list backward(AutogradContext* autograd,
                                const variable_list& feature_gradients) {
    variable_list gradients = autograd->get_saved_variables();
    for (at::Tensor& tensor : gradients) tensor = at::zeros_like(tensor);
    const NetworkArrays arrays = ArraysOf(gradients);

    const auto tape = c10::static_intrusive_pointer_cast<Tape>(
        autograd->saved_data["tape"].toCapsule());
    Workspace& workspace = *tape->workspace;
    for (TaskState& task : tape->tasks) task.arena().ZeroGradients();
    workspace.decoder().Backward(
        feature_gradients[0].contiguous().const_data_ptr<float>(), arrays);
    for (size_t b = 0; b < tape->tasks.size(); ++b) {
      EncodeBackward(workspace.network(), tape->context[b], tape->tasks[b],
                     arrays.encoder_log_scales);
    }
    gradients.emplace_back();  // For the Call.
    return gradients;
  }
};

}  // namespace

std::vector<at::Tensor> Fold(const Architecture& architecture,
                             const NetworkWeights& weights) {
  std::vector<at::Tensor> folded = {weights.encoder_log_scales,
                                    weights.decoder_log_scale,
                                    FoldReadout(weights, architecture.width)};
  for (size_t i = 0; i < weights.convolutions.size(); ++i) {
    const auto& [weight, bias] = weights.convolutions[i];
    folded.push_back(architecture.layers[i + 1].pooled
                         ? FoldPooling(weight, architecture.kernel,
                                       architecture.lattice.dims())
                         : weight);
    folded.push_back(bias);
  }
  return folded;
}

NetworkArrays ArraysOf(at::TensorList folded) {
  const auto array = [folded](size_t i) { return folded[i].data_ptr<float>(); };
  NetworkArrays arrays = {array(0), array(1), array(2)};
  for (size_t i = 3; i < folded.size(); i += 2) {
    arrays.convolutions.push_back({array(i), array(i + 1)});
  }
  return arrays;
}

at::Tensor DifferentiableFeatures(const Architecture& architecture,
                                  at::TensorList folded,
                                  const CheckedPoints& context,
                                  const CheckedPoints& targets) {
  return NetworkFunction::apply(folded, Call{architecture, context, targets});
}

}  // namespace np
