#include "np/train/training_run.h"

#include <ATen/ops/tensor.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "absl/status/status_macros.h"
#include "np/core/model_file.h"
#include "np/core/ranks.h"

namespace np {
namespace {

NamedTensors Copy(NamedTensors tensors) {
  for (auto& [name, tensor] : tensors) tensor = tensor.detach().clone();
  return tensors;
}

// Unlike processors round differently, which would part the ranks in time.
void FollowLeader(const NamedTensors& tensors) {
  if (ThisRun().count == 1) return;
  for (const auto& [name, tensor] : tensors) {
    const at::Tensor host = tensor.detach().cpu().contiguous();
    CopyFromLeader({static_cast<std::byte*>(host.data_ptr()), host.nbytes()});
    tensor.detach().copy_(host);
  }
}

}  // namespace

TrainingRun::TrainingRun(const Recipe& recipe, const DataSet& data,
                         const Objective& objective, Model& model)
    : training_(recipe.training()),
      trainer_(recipe, data, objective, model),
      weights_(model.Parameters()),
      average_(training_.averaging() > 0 ? Copy(weights_) : NamedTensors()),
      best_(Copy(weights_)),
      last_step_(LastStep(training_)) {}

absl::Status TrainingRun::Advance(bool last) {
  ABSL_RETURN_IF_ERROR(trainer_.Step(step_++).status());
  for (const auto& [name, mean] : average_) {
    mean.lerp_(weights_.at(name).detach(),
               1 / (1 + training_.averaging() * (step_ - 1)));
  }
  if (last) last_step_ = step_;
  // Counted from the end of the schedule, so that all intervals but the first
  // are whole.
  const int64_t steps = Steps(training_);
  const int64_t interval = (steps - 1) / training_.validations() + 1;
  if (!finished() && (steps - step_) % interval != 0) return absl::OkStatus();
  FollowLeader(Live());
  if (average_.empty()) return Validate();
  const NamedTensors latest = Copy(weights_);
  ABSL_RETURN_IF_ERROR(LoadWeights(average_, weights_));
  ABSL_RETURN_IF_ERROR(Validate());
  return LoadWeights(latest, weights_);
}

absl::Status TrainingRun::Validate() {
  const double value = trainer_.Validate();
  if (!std::isfinite(value)) {
    return absl::AbortedError("the validation loss is not finite");
  }
  history_.push_back({step_, value});
  const int64_t since_best =
      history_.end() - 1 -
      std::ranges::max_element(history_, {}, &Validation::value);
  if (since_best == 0) return LoadWeights(weights_, best_);
  if (since_best == training_.patience()) last_step_ = step_;
  return absl::OkStatus();
}

absl::Status TrainingRun::KeepBest() const {
  return LoadWeights(best_, weights_);
}

NamedTensors TrainingRun::Live() const {
  return Named({{"latest.", weights_},
                {"average.", average_},
                {"best.", best_},
                {"optimiser.", trainer_.OptimiserState()}});
}

NamedTensors TrainingRun::State() const {
  std::vector<double> course = {static_cast<double>(step_),
                                static_cast<double>(last_step_)};
  for (const auto [step, value] : history_) {
    course.insert(course.end(), {static_cast<double>(step), value});
  }
  NamedTensors state = Live();
  state["course"] = at::tensor(course, at::kDouble);
  return state;
}

absl::Status TrainingRun::Restore(NamedTensors state) {
  const auto stored = state.extract("course");
  const std::vector<double> course =
      stored ? ToVector(stored.mapped()) : std::vector<double>();
  const bool in_order = course.size() >= 2 && 0 <= course[0] &&
                        course[0] <= course[1] && course[1] <= last_step_;
  if (!in_order) {
    return absl::DataLossError("its steps are not those of this schedule");
  }
  ABSL_RETURN_IF_ERROR(LoadWeights(state, Live()));
  step_ = course[0];
  last_step_ = course[1];
  for (size_t i = 3; i < course.size(); i += 2) {
    history_.push_back({std::llround(course[i - 1]), course[i]});
  }
  return absl::OkStatus();
}

}  // namespace np
