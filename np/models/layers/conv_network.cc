#include "np/models/layers/conv_network.h"

#include <ATen/Parallel.h>
#include <ATen/ops/zeros.h>
#include <c10/core/GradMode.h>

#include <algorithm>
#include <span>
#include <utility>

#include "np/models/layers/encoder.h"
#include "np/models/layers/grid_function.h"
#include "np/models/layers/network_function.h"
#include "np/models/layers/pass.h"
#include "np/models/layers/plain_network.h"
#include "np/models/layers/workspace.h"

namespace np {
namespace {

// So many tasks share a pass: enough rows to fill the deep layers' products,
// and few enough to stay in cache.
constexpr int64_t kTasksInPass = 4;

// Fewer context points than this are not worth waking another thread for.
constexpr int64_t kMinPointsForThread = 4;

void CheckTasks(int64_t expected, const CheckedPoints& points) {
  TORCH_CHECK(points.tasks() == expected, "points of ", points.tasks(),
              " tasks came to a context of ", expected);
}

at::Tensor ZeroFeatures(const Architecture& architecture,
                        const CheckedPoints& targets) {
  return at::zeros({targets.tasks(), targets.size(), architecture.width},
                   at::kFloat);
}

}  // namespace

NetworkState::NetworkState(std::shared_ptr<const PackedNetwork> network,
                           int64_t tasks)
    : network_(std::move(network)), tasks_(tasks) {
  for (TaskState& task : tasks_) task.Reset(*network_->architecture);
}

void NetworkState::Observe(const Points& points) {
  const CheckedPoints checked(*network_->architecture, points);
  CheckTasks(std::ssize(tasks_), checked);
  const int64_t grain = kMinPointsForThread / (checked.size() + 1);
  at::parallel_for(0, checked.tasks(), grain, [&](int64_t first, int64_t end) {
    for (int64_t b = first; b < end; ++b) {
      Encode(*network_, checked[b], tasks_[b]);
    }
  });
}

at::Tensor NetworkState::Predict(const Inputs& targets) {
  const CheckedPoints checked(*network_->architecture, targets);
  CheckTasks(std::ssize(tasks_), checked);
  at::Tensor features = ZeroFeatures(*network_->architecture, checked);
  at::parallel_for(0, checked.tasks(), 1, [&](int64_t first, int64_t end) {
    Workspace::Take()->Decode(
        *network_, std::span(tasks_).subspan(first, end - first), checked,
        first, /*tiled=*/true, features.data_ptr<float>());
  });
  return features;
}

std::unique_ptr<EncoderState> NetworkState::Select(const at::Tensor& indices) {
  auto selected = std::make_unique<NetworkState>(network_, 0);
  const auto index = indices.accessor<int64_t, 1>();
  Pass pass;
  pass.Begin(*network_);
  for (int64_t i = 0; i < index.size(0); ++i) {
    pass.RequireDownPath(tasks_.at(index[i]));
  }
  pass.Forward();
  for (int64_t i = 0; i < index.size(0); ++i) {
    selected->tasks_.push_back(tasks_[index[i]].Fork());
  }
  return selected;
}

ConvNetwork::ConvNetwork(Architecture architecture, Random random)
    : architecture_(std::move(architecture)),
      weights_(NetworkWeights::Initial(architecture_, random)),
      parameters_(weights_.Named()) {}

at::Tensor ConvNetwork::Predict(const Points& context,
                                const Inputs& targets) const {
  const CheckedPoints checked_context(architecture_, context);
  const CheckedPoints checked_targets(architecture_, targets);
  CheckTasks(checked_context.tasks(), checked_targets);
  if (!tuned()) {
    return PlainFeatures(architecture_,
                         c10::GradMode::is_enabled() ? weights_ : *Frozen(),
                         context, targets);
  }
  if (c10::GradMode::is_enabled()) {
    TORCH_CHECK(!context.y.requires_grad(),
                "a convolutional network has no gradient for its context");
    return DifferentiableFeatures(architecture_, Fold(architecture_, weights_),
                                  checked_context, checked_targets);
  }
  const std::shared_ptr<const PackedNetwork> network = Packed();
  at::Tensor features = ZeroFeatures(architecture_, checked_targets);
  at::parallel_for(0, targets.tasks(), 1, [&](int64_t first, int64_t end) {
    const Workspace::Lease workspace = Workspace::Take();
    for (int64_t b = first; b < end; b += kTasksInPass) {
      const std::span<TaskState> tasks = workspace->Encode(
          *network, checked_context, b, std::min(b + kTasksInPass, end));
      workspace->Decode(*network, tasks, checked_targets, b, /*tiled=*/true,
                        features.data_ptr<float>());
    }
  });
  return features;
}

std::unique_ptr<EncoderState> ConvNetwork::Condition(
    const Points& context) const {
  if (!tuned()) return Encoder::Condition(context);
  auto state = std::make_unique<NetworkState>(Packed(), context.inputs.tasks());
  state->Observe(context);
  return state;
}

Patch ConvNetwork::UNet(const Patch& input,
                        const std::vector<Box>& boxes) const {
  if (!tuned()) return PlainUNet(architecture_, weights_, input, boxes);
  if (!c10::GradMode::is_enabled()) {
    return TunedUNet(*Packed(), input, boxes.back());
  }
  return DifferentiableUNet(architecture_, Fold(architecture_, weights_), input,
                            boxes.back());
}

std::shared_ptr<const PackedNetwork> ConvNetwork::Packed() const {
  return packed_.Get(parameters_, [this](PackedNetwork& network) {
    const c10::NoGradGuard no_gradients;
    network.Pack(architecture_, ArraysOf(Fold(architecture_, weights_)));
  });
}

std::shared_ptr<const NetworkWeights> ConvNetwork::Frozen() const {
  return frozen_.Get(parameters_, [this](NetworkWeights& frozen) {
    frozen = weights_.Frozen(architecture_);
  });
}

}  // namespace np
