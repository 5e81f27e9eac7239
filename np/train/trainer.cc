#include "np/train/trainer.h"

#include <ATen/Parallel.h>
#include <c10/core/GradMode.h>
#include <torch/csrc/autograd/autograd.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "np/core/device.h"
#include "np/core/parallel.h"
#include "np/core/ranks.h"
#include "np/core/task.h"

namespace np {
namespace {

// A thread keeps the activations of at most so many tasks at a time. A GPU
// takes the whole batch.
constexpr int64_t kMaxShard = 32;

std::vector<at::Tensor> TensorsOf(const Model& model) {
  std::vector<at::Tensor> tensors;
  for (const auto& [name, tensor] : model.Parameters()) {
    tensors.push_back(tensor);
  }
  return tensors;
}

// Over all ranks too.
double Sum(const std::vector<double>& values) {
  double sum = std::ranges::fold_left(values, 0.0, std::plus());
  SumOverRanks(std::span(&sum, 1));
  return sum;
}

}  // namespace

int64_t Steps(const Training& training) {
  return at::divup(training.tasks(), training.batch_size());
}

int64_t LastStep(const Training& training) {
  return training.last_step() > 0
             ? std::min(training.last_step(), Steps(training))
             : Steps(training);
}

double LearningRate(const Training& training, int64_t step) {
  const double steps = Steps(training);
  return training.learning_rate() *
         std::min({1.0, (step + 1.0) / std::max(1, training.warm_up_steps()),
                   (steps - step) /
                       std::max(1.0, training.decay_fraction() * steps)});
}

Trainer::Trainer(const Recipe& recipe, const DataSet& data,
                 const Objective& objective, Model& model)
    : recipe_(recipe),
      data_(data),
      objective_(objective),
      model_(model),
      device_(DeviceOf(model)),
      adam_(TensorsOf(model), recipe.training().max_gradient_norm(),
            recipe.training().soap_interval(), device_) {}

absl::StatusOr<double> Trainer::Step(int64_t step) {
  const int64_t batch = recipe_.training().batch_size();
  const auto [rank, ranks] = std::pair(ThisRun().own, ThisRun().count);
  const int64_t first = step * batch + rank * batch / ranks;
  const int64_t own = step * batch + (rank + 1) * batch / ranks - first;
  const int64_t shards = std::min(
      own, device_.is_cpu() ? std::max<int64_t>(at::get_num_threads(),
                                                at::divup(own, kMaxShard))
                            : 1);
  const Random stream = Random(recipe_.seed()).Fork("training");
  std::vector<double> values(shards);
  std::vector<Gradients> gradients(shards);
  ParallelEach(shards, [&](int64_t shard) {
    const c10::AutoGradMode with_gradients(true);
    const at::Tensor loss = Value(data_, stream, first + shard * own / shards,
                                  first + (shard + 1) * own / shards)
                                .div(-batch);
    values[shard] = -loss.item<double>();
    gradients[shard] = torch::autograd::grad(
        {loss}, adam_.parameters(), {}, /*retain_graph=*/false,
        /*create_graph=*/false, /*allow_unused=*/true);
  });
  const double value = Sum(values);
  if (std::isfinite(value) &&
      adam_.Step(gradients, LearningRate(recipe_.training(), step))) {
    return value;
  }
  return absl::AbortedError(absl::StrCat(
      std::isfinite(value) ? "the gradient" : "the loss", " is not finite"));
}

double Trainer::Validate() const {
  const int64_t tasks = recipe_.training().validation_tasks();
  const int64_t batch = recipe_.training().batch_size();
  const Random stream = Random(recipe_.seed()).Fork("validation");
  std::vector<double> values(at::divup(tasks, batch));
  ParallelEach(std::ssize(values), [&](int64_t i) {
    if (i % ThisRun().count != ThisRun().own) return;
    values[i] = Value(data_.validation(), stream, i * batch,
                      std::min(tasks, (i + 1) * batch))
                    .item<double>();
  });
  return Sum(values) / tasks;
}

at::Tensor Trainer::Value(const DataSet& data, const Random& stream,
                          int64_t first, int64_t end) const {
  const Sizes& sizes = recipe_.sizes();
  const std::vector<Random> streams =
      ForkEach({&stream, 1}, first, end - first);
  std::vector<TaskData> tasks;
  tasks.reserve(streams.size());
  for (const Random& random : streams) {
    const int64_t context_size =
        random.Fork("size").Integer(sizes.min_context(), sizes.max_context());
    tasks.push_back(
        data.Draw(context_size, sizes.targets(), random.Fork("data")));
  }
  const Task task = Batch(tasks, data.shape().input_dims);
  return objective_.Value(model_, task, ForkEach(streams, "objective"))
      .div(task.targets.inputs.Mask().sum(1))
      .sum();
}

}  // namespace np
