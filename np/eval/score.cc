#include "np/eval/score.h"

#include <ATen/ops/zeros.h>
#include <c10/core/GradMode.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "np/core/parallel.h"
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

absl::StatusOr<std::vector<TaskScore>> ScoreTasks(std::string_view name,
                                                  const Model& model,
                                                  const Deployment& deployment,
                                                  const TestSet& test_set) {
  Progress progress(absl::StrCat("Scoring ", name), std::ssize(test_set.tasks));
  std::vector<TaskScore> scores;
  int64_t targets = 0;  // In the last score.
  for (size_t first = 0; first < test_set.tasks.size();) {
    const std::span<const TaskData> tasks =
        NextBatch(std::span(test_set.tasks).subspan(first));
    std::vector<double> joint;
    absl::Status status = CatchErrors([&] {
      joint = ToVector(deployment.LogLikelihood(
          model, Batch(tasks, test_set.shape.input_dims),
          Streams(test_set.streams).subspan(first, tasks.size())));
      return absl::OkStatus();
    });
    if (!status.ok()) {
      ABSL_RETURN_IF_ERROR(
          TryTasks(name, model, test_set, first, first + tasks.size()));
      return status;
    }
    for (size_t b = 0; b < tasks.size(); ++b) {
      if (!std::isfinite(joint[b])) {
        return absl::OutOfRangeError(
            absl::StrCat(name, " gives the task \"", test_set.names[first + b],
                         "\" a log-likelihood of ", joint[b]));
      }
      if (scores.empty() ||
          test_set.names[first + b] != test_set.names[first + b - 1]) {
        scores.push_back(
            {Measured(tasks[b].context) / test_set.shape.channels()});
        targets = 0;
      }
      double& score = scores.back().log_likelihood;
      const double sum = score * targets + joint[b];
      targets += Measured(tasks[b].targets);
      score = sum / targets;
    }
    first += tasks.size();
    progress.Update(first);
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

absl::StatusOr<Result> Score(const Study::Row& row, const TestSet& test_set) {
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
  const double tasks = test_set.tasks.size();
  for (const Pipeline::Entry* entry : row.entries) {
    const PassCounter model(*entry->model);
    const absl::Time start = absl::Now();
    ABSL_ASSIGN_OR_RETURN(
        const std::vector<TaskScore> scores,
        ScoreTasks(result.name, model, *row.deployment, test_set));
    result.seconds += absl::ToDoubleSeconds(absl::Now() - start) / seeds;
    result.passes += model.passes() / tasks / seeds;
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

}  // namespace np
