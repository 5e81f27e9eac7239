#include "np/fit/budget.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/time/clock.h"
#include "np/eval/score.h"
#include "np/train/trainer.h"

namespace np {
namespace {

// From the first few targets of the first batch.
absl::Duration ScoringTime(const Deployment& deployment, const Model& model,
                           const TestSet& set) {
  const std::span<const TaskData> sample = NextBatch(set.tasks);
  Task task = Batch(sample, set.shape.input_dims);
  task.targets =
      task.targets.Slice(0, std::min<int64_t>(task.targets.inputs.size(), 32));
  const absl::Time start = absl::Now();
  deployment.LogLikelihood(model, task,
                           Streams(set.streams).first(sample.size()));
  const absl::Duration each =
      (absl::Now() - start) / task.targets.inputs.Mask().sum().item<int64_t>();
  absl::Duration time;
  // Past some thousands, a task's blocks grow and its targets take little time.
  for (const TaskData& one : set.tasks) {
    time += each * std::min(one.targets.size(), 4096 + one.targets.size() / 16);
  }
  return time;
}

}  // namespace

absl::StatusOr<Pace> Pace::Measure(const Pipeline::Entry& entry,
                                   const TestSet& validation,
                                   const TestSet& test) {
  constexpr int kSteps = 8;
  ABSL_ASSIGN_OR_RETURN(
      const auto model,
      ModelRegistry::Create(entry.recipe.model(), validation.shape, Random(0)));
  Trainer trainer(entry.recipe, *entry.data, *entry.objective, *model);
  // The first step also warms up.
  ABSL_RETURN_IF_ERROR(trainer.Step(0).status());
  const absl::Time start = absl::Now();
  for (int step = 1; step <= kSteps; ++step) {
    ABSL_RETURN_IF_ERROR(trainer.Step(step).status());
  }
  Pace pace = {.step = (absl::Now() - start) / kSteps};
  // Without gradients, a batch takes about half as long.
  const Training& training = entry.recipe.training();
  pace.validation =
      pace.step / 2 * training.validation_tasks() / training.batch_size();

  const Deployment& deployment = *entry.rows.front().deployment;
  // The test tasks' marginals take about half as long again.
  pace.scoring = ScoringTime(deployment, *model, validation) +
                 1.5 * ScoringTime(deployment, *model, test);
  return pace;
}

int64_t Pace::Steps(const Training& training, absl::Duration time) const {
  // A short run validates less often, and so keeps half its time.
  const absl::Duration left =
      std::max(time - training.validations() * validation, time / 2);
  const double steps = std::max(1.0, absl::FDivDuration(left, step));
  return std::exp2(std::floor(3 * std::log2(steps)) / 3);
}

}  // namespace np
