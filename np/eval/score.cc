#include "np/eval/score.h"

#include <ATen/ops/zeros.h>
#include <c10/core/GradMode.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "np/core/errors.h"
#include "np/core/ranks.h"
#include "np/core/stop_signals.h"
#include "np/core/task.h"
#include "np/eval/pass_counter.h"
#include "np/train/progress.h"
#include "np/train/trainer.h"

namespace np {
namespace {

// The size of a batch, in tasks and in points with their padding.
constexpr int64_t kMaxTasks = 32;
constexpr int64_t kMaxPoints = 1 << 13;

int64_t Measured(const PointList& points) {
  return std::ranges::count_if(points.y,
                               [](double y) { return !std::isnan(y); });
}

// Each task's joint log-density. The ranks take the batches in turn.
absl::StatusOr<std::vector<double>> Joints(std::string_view name,
                                           const Model& model,
                                           const Deployment& deployment,
                                           const TestSet& test_set) {
  Progress progress(absl::StrCat("Scoring ", name), std::ssize(test_set.tasks));
  std::vector<double> joints(test_set.tasks.size());
  for (size_t first = 0, turn = 0; first < joints.size(); ++turn) {
    ThrowIfStopped();
    const std::span<const TaskData> tasks =
        NextBatch(std::span(test_set.tasks).subspan(first));
    const auto score = [&] {
      std::ranges::copy(
          ToVector(deployment.LogLikelihood(
              model, Batch(tasks, test_set.shape.input_dims),
              Streams(test_set.streams).subspan(first, tasks.size()))),
          joints.begin() + first);
      return absl::OkStatus();
    };
    if (turn % ThisRun().count == ThisRun().own) {
      if (absl::Status status = CatchErrors(score); !status.ok()) {
        if (absl::IsCancelled(status)) return status;
        ABSL_RETURN_IF_ERROR(
            TryTasks(name, model, test_set, first, first + tasks.size()));
        return status;
      }
    }
    for (const size_t end = first + tasks.size(); first < end; ++first) {
      if (std::isfinite(joints[first])) continue;
      return absl::OutOfRangeError(
          absl::StrCat(name, " gives the task \"", test_set.names[first],
                       "\" a log-likelihood of ", joints[first]));
    }
    progress.Update(first);
  }
  SumOverRanks(joints);
  return joints;
}

std::vector<TaskScore> TaskScores(std::span<const double> joints,
                                  const TestSet& test_set) {
  std::vector<TaskScore> scores;
  int64_t targets = 0;  // In the last score.
  for (size_t i = 0; i < joints.size(); ++i) {
    const TaskData& task = test_set.tasks[i];
    if (i == 0 || test_set.names[i] != test_set.names[i - 1]) {
      scores.push_back({Measured(task.context) / test_set.shape.channels()});
      targets = 0;
    }
    double& score = scores.back().log_likelihood;
    const double sum = score * targets + joints[i];
    targets += Measured(task.targets);
    score = sum / targets;
  }
  return scores;
}

}  // namespace

std::span<const TaskData> NextBatch(std::span<const TaskData> tasks) {
  int64_t count = 0;
  int64_t longest = 0;
  for (const TaskData& task : tasks) {
    longest = std::max(longest, task.context.size() + task.targets.size());
    if (count == kMaxTasks ||
        (count > 0 && (count + 1) * longest > kMaxPoints)) {
      break;
    }
    ++count;
  }
  return tasks.first(count);
}

absl::Status TryTasks(std::string_view name, const Model& model,
                      const TestSet& test_set, size_t first, size_t end) {
  const c10::NoGradGuard no_gradients;
  for (size_t i = first; i < end; ++i) {
    const Task task = Batch({&test_set.tasks[i], 1}, test_set.shape.input_dims);
    const auto predict = [&] {
      if (const Denoiser* denoiser = model.denoiser()) {
        denoiser->PredictLevel(
            task.context,
            denoiser->AddNoise(task.targets, {&test_set.streams[i], 1}),
            task.targets.inputs, at::zeros({1}, at::kLong));
      } else if (const Latent* latent = model.latent()) {
        latent->Draw(task.context, nullptr, task.targets.inputs,
                     {&test_set.streams[i], 1});
      } else if (model.capabilities().exact_density) {
        model.Predict(task.context, task.targets.inputs);
      }
      return absl::OkStatus();
    };
    ABSL_RETURN_IF_ERROR(CatchErrors(predict)).SetPrepend()
        << name << " cannot predict the task \"" << test_set.names[i] << "\": ";
  }
  return absl::OkStatus();
}

absl::StatusOr<Measurement> Measure(const Study::Row& row,
                                    const TestSet& test_set) {
  Measurement measurement;
  for (const Pipeline::Entry* entry : row.entries) {
    const PassCounter model(*entry->model);
    const absl::Time start = absl::Now();
    ABSL_ASSIGN_OR_RETURN(const std::vector<double> joints,
                          Joints(row.name(), model, *row.deployment, test_set));
    measurement.joints.append_range(joints);
    measurement.seconds += absl::ToDoubleSeconds(absl::Now() - start);
    measurement.passes += model.passes();
  }
  SumOverRanks(std::span(&measurement.passes, 1));
  return measurement;
}

Result ResultOf(const Study::Row& row, const TestSet& test_set,
                const Measurement& measurement) {
  const Pipeline::Entry& first = *row.entries.front();
  const Training& training = first.recipe.training();
  Result result = {
      .name = row.name(),
      .method = row.deployment->Describe(),
      .parameters = CountParameters(*first.model),
      .training_tasks =
          first.objective ? LastStep(training) * training.batch_size() : 0,
      .series = row.series,
      .settings = row.settings,
      .truth = row.truth};
  const double seeds = row.entries.size();
  const size_t tasks = test_set.tasks.size();
  result.seconds = measurement.seconds / seeds;
  result.passes = measurement.passes / tasks / seeds;
  for (size_t seed = 0; seed < row.entries.size(); ++seed) {
    const std::vector<TaskScore> scores = TaskScores(
        std::span(measurement.joints).subspan(seed * tasks, tasks), test_set);
    double& mean = result.by_seed.emplace_back();
    result.scores.resize(scores.size());
    for (size_t i = 0; i < scores.size(); ++i) {
      result.scores[i].context_size = scores[i].context_size;
      result.scores[i].log_likelihood += scores[i].log_likelihood / seeds;
      mean += scores[i].log_likelihood / scores.size();
    }
  }
  return result;
}

absl::StatusOr<Result> Score(const Study::Row& row, const TestSet& test_set) {
  ABSL_ASSIGN_OR_RETURN(const Measurement measurement, Measure(row, test_set));
  return ResultOf(row, test_set, measurement);
}

}  // namespace np
