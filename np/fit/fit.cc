#include "np/fit/fit.h"

#include <ATen/Parallel.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "np/core/errors.h"
#include "np/core/file.h"
#include "np/core/file_lock.h"
#include "np/core/options.h"
#include "np/data/table/table.h"
#include "np/eval/model_store.h"
#include "np/eval/report/report.h"
#include "np/eval/report/summary.h"
#include "np/eval/score.h"
#include "np/fit/accuracy.h"
#include "np/fit/budget.h"
#include "np/fit/figures.h"
#include "np/fit/fitted_model.h"
#include "np/fit/plan.h"
#include "np/io/table_file.h"
#include "np/train/train.h"
#include "np/train/trainer.h"

namespace np {
namespace {

namespace fs = std::filesystem;

// The constant and the GP come first, and always run.
constexpr int kBaselines = 2;
// A network is not worth starting for fewer.
constexpr int64_t kMinSteps = 20;
// Even past the time, since a baseline that is not fitted would flatter the
// rest.
constexpr int64_t kMinBaselineSteps = 100;

// A model's claim on the time that is left.
double Weight(const Experiment& experiment) {
  if (experiment.name() == "constant") return 0.1;
  if (experiment.name() == "gp") return 0.5;
  return experiment.name() == "conv_network" ? 0.6 : 1;
}

absl::Status KeepOnly(const std::vector<std::string>& only, Config& config) {
  if (only.empty()) return absl::OkStatus();
  auto& experiments = *config.mutable_experiment();
  std::vector<std::string> names;
  for (const Experiment& experiment : experiments) {
    names.push_back(experiment.name());
  }
  for (const std::string& name : only) {
    if (std::ranges::contains(names, name)) continue;
    return absl::NotFoundError(absl::StrCat("there is no model ", Quoted(name),
                                            " for this table, but ",
                                            absl::StrJoin(names, ", ")));
  }
  for (int i = experiments.size() - 1; i >= kBaselines; --i) {
    if (!std::ranges::contains(only, names[i])) {
      experiments.DeleteSubrange(i, 1);
    }
  }
  return absl::OkStatus();
}

// Trains and scores a pipeline's models one after another.
class Contest {
 public:
  // The models keep their checkpoints in the folder `unfinished`.
  Contest(Pipeline pipeline, TestSet validation, TestSet test,
          fs::path unfinished)
      : pipeline_(std::move(pipeline)),
        validation_(std::move(validation)),
        test_(std::move(test)),
        unfinished_(std::move(unfinished)) {}

  absl::Status Run(int64_t most_steps, absl::Time deadline) {
    Config finished = pipeline_.config;
    finished.clear_experiment();
    double weights = 0;
    for (const Experiment& experiment : pipeline_.config.experiment()) {
      weights += Weight(experiment);
    }
    for (int i = 0; i < pipeline_.config.experiment_size(); ++i) {
      Experiment experiment = pipeline_.config.experiment(i);
      const absl::Time now = absl::Now();
      const absl::Time end =
          now + (deadline - now) * (Weight(experiment) / weights);
      weights -= Weight(experiment);
      Pipeline::Entry& entry = pipeline_.entries[i];
      const absl::Status status = CatchErrors(
          [&] { return Enter(entry, most_steps, end, i < kBaselines); });
      if (status.ok()) {
        *experiment.mutable_training() = entry.recipe.training();
        *finished.add_experiment() = std::move(experiment);
      } else if (i < kBaselines || absl::IsCancelled(status) ||
                 absl::IsUnavailable(status)) {
        return status;
      } else {
        evaluation_.notes.push_back(
            absl::StrCat("Left out ", entry.name, ": ", status.message(), "."));
      }
    }
    evaluation_.title = finished.title();
    evaluation_.config = ToText(finished);
    evaluation_.kept = kept_->name;
    // The table compares each result with the first.
    std::swap(evaluation_.results[0], evaluation_.results[1]);
    return absl::OkStatus();
  }

  Evaluation& evaluation() { return evaluation_; }

  absl::Status Write(const fs::path& folder) const {
    ABSL_RETURN_IF_ERROR(
        SaveModel(folder / "model.safetensors", kept_->recipe, *kept_->model));
    ABSL_ASSIGN_OR_RETURN(const FittedModel fitted,
                          FittedModel::Load(folder / "model.safetensors"));
    ABSL_RETURN_IF_ERROR(
        WriteFileAtomically(folder / "config.pbtxt", evaluation_.config));
    return WriteReport(
        evaluation_,
        {ExampleFigure(fitted, test_), CalibrationFigure(evaluation_.results),
         LearningFigure(evaluation_.results)},
        folder);
  }

 private:
  absl::Status Enter(Pipeline::Entry& entry, int64_t most_steps, absl::Time end,
                     bool needed) {
    const Checkpoint checkpoint = {unfinished_ / ModelFileName(entry.recipe)};
    Training& training = *entry.recipe.mutable_training();
    ABSL_ASSIGN_OR_RETURN(const std::optional<ModelFile> state,
                          checkpoint.Read());

    if (most_steps == 0 && absl::Now() < end) {
      ABSL_ASSIGN_OR_RETURN(const Pace pace,
                            Pace::Measure(entry, validation_, test_));
      end -= pace.scoring + pace.validation;
      most_steps = pace.Steps(training, end - absl::Now());
      if (most_steps < (needed ? kMinBaselineSteps : kMinSteps)) most_steps = 0;
    }
    if (most_steps == 0) {
      if (!needed && !state) {
        return absl::DeadlineExceededError("the time is too short for it");
      }
      most_steps = kMinBaselineSteps;
      if (needed) end = absl::InfiniteFuture();
    }
    // A run that was stopped keeps the schedule that it began.
    if (state) {
      ABSL_ASSIGN_OR_RETURN(const Recipe begun,
                            RecipeIn(*state, checkpoint.path));
      most_steps = Steps(begun.training());
    }
    const int64_t steps = std::min(Steps(training), most_steps);
    training.set_tasks(steps * training.batch_size());
    training.set_validations(
        std::clamp<int64_t>(steps / kMinSteps, 1, training.validations()));
    ABSL_ASSIGN_OR_RETURN(
        const std::vector<Validation> history,
        Train(entry.name, entry.recipe, *entry.data, *entry.objective,
              *entry.model, checkpoint, end));
    if (history.back().step < steps) {
      training.set_last_step(history.back().step);
    }

    const Study::Row row = {
        entry.name, {}, entry.rows.front().deployment.get(), {&entry}};
    ABSL_ASSIGN_OR_RETURN(Result validated, Score(row, validation_));
    ABSL_ASSIGN_OR_RETURN(Result result, Score(row, test_));
    result.validation = Summarize(validated).log_likelihood;
    result.accuracy =
        MeasureAccuracy(*entry.model, test_,
                        ChannelNames(entry.recipe.data().GetExtension(table)));
    for (const auto [step, value] : history) {
      result.learning.x.push_back(step * training.batch_size());
      result.learning.y.push_back(value);
    }
    evaluation_.results.push_back(std::move(result));
    if (kept_ == nullptr || Beats(validated)) {
      kept_ = &entry;
      kept_validation_ = std::move(validated);
    }
    return absl::OkStatus();
  }

  // A network has had many more chances to suit the validation tasks than the
  // baselines, so it must lead them by a standard error.
  bool Beats(const Result& validated) const {
    const Summary lead = *SummarizeDifference(validated, kept_validation_);
    const bool against_baseline = evaluation_.results.size() > kBaselines &&
                                  kept_ < &pipeline_.entries[0] + kBaselines;
    return lead.log_likelihood >
           (against_baseline ? lead.ci95.value_or(0) / kErrorsInCi95 : 0);
  }

  Pipeline pipeline_;
  TestSet validation_;
  TestSet test_;
  fs::path unfinished_;
  Evaluation evaluation_;
  const Pipeline::Entry* kept_ = nullptr;
  Result kept_validation_;
};

absl::StatusOr<TableData> TableOf(const Config& config) {
  Config rest = config;
  rest.clear_title();
  rest.clear_seed();
  rest.mutable_data()->ClearExtension(table);
  if (rest.data().ByteSizeLong() == 0) rest.clear_data();
  if (rest.ByteSizeLong() > 0) {
    return absl::InvalidArgumentError(
        "a config for fit has only a title, a seed and data { [np.table] { ... "
        "} }");
  }
  TableData columns = config.data().GetExtension(table);
  ABSL_RETURN_IF_ERROR(Validate(columns));
  if (!columns.has_split_seed()) columns.set_split_seed(config.seed());
  Resolve(columns);
  return columns;
}

std::string FromAnywhere(const std::string& path) {
  return LentTable::Find(path) ? path
                               : fs::absolute(path).lexically_normal().string();
}

constexpr char kUnfinished[] = ".unfinished";

// The files move into place only once all are complete.
absl::Status Publish(const Contest& contest, const fs::path& folder) {
  const fs::path staging = folder / kUnfinished;
  ABSL_RETURN_IF_ERROR(contest.Write(staging));
  for (const char* name :
       {"model.safetensors", "config.pbtxt", "results.json", "report.html"}) {
    fs::rename(staging / name, folder / name);
  }
  fs::remove_all(staging);
  return absl::OkStatus();
}

absl::Status Run(Config config, const FitOptions& options,
                 Evaluation& evaluation) {
  if (!(options.minutes > 0) || options.minutes > kMaxMinutes ||
      options.steps < 0) {
    return absl::InvalidArgumentError(
        "minutes and steps must be positive, and minutes at most a million");
  }
  const absl::Duration time = absl::Minutes(options.minutes);
  // The rest of the time is for the report.
  const absl::Time deadline =
      options.steps > 0 ? absl::InfiniteFuture()
                        : absl::Now() + 0.98 * time - absl::Seconds(1.5);
  if (options.threads > 0) at::set_num_threads(options.threads);
  ABSL_ASSIGN_OR_RETURN(const TableData columns, TableOf(config));
  ABSL_ASSIGN_OR_RETURN(const auto split, SplitTable::Read(columns));
  if (!config.has_title()) {
    config.set_title(
        absl::StrCat(absl::StrJoin(columns.output(), ", "), " in ",
                     fs::path(columns.path()).filename().string()));
  }
  config = Plan(std::move(config), *split);
  TableData& planned = *config.mutable_data()->MutableExtension(table);
  planned.set_path(FromAnywhere(columns.path()));
  if (columns.has_test_tasks()) {
    planned.set_test_tasks(FromAnywhere(columns.test_tasks()));
  }
  ABSL_RETURN_IF_ERROR(KeepOnly(options.only, config));

  ABSL_ASSIGN_OR_RETURN(const ConfigFile file,
                        ConfigFile::Parse("the plan", ToText(config)));
  ABSL_ASSIGN_OR_RETURN(auto data, CreateTableData(split, planned));
  ABSL_ASSIGN_OR_RETURN(Pipeline pipeline,
                        Pipeline::Assemble(file, 0, std::move(data)));
  ABSL_ASSIGN_OR_RETURN(
      TestSet validation,
      MakeTestSet(pipeline.config, pipeline.data->validation()));
  ABSL_ASSIGN_OR_RETURN(TestSet test,
                        MakeTestSet(pipeline.config, *pipeline.data));
  ABSL_RETURN_IF_ERROR(CheckWritable(options.output_dir));

  ABSL_ASSIGN_OR_RETURN(
      const auto lock,
      FileLock::Try(options.output_dir / ".lock", options.output_dir.string()));

  // Another budget makes other schedules, and so does not continue these.
  const std::string budget = options.steps > 0
                                 ? absl::StrCat(options.steps, "steps")
                                 : absl::FormatDuration(time);
  Contest contest(std::move(pipeline), std::move(validation), std::move(test),
                  options.output_dir / kUnfinished / budget);
  ABSL_RETURN_IF_ERROR(contest.Run(options.steps, deadline));
  const Windows& windows = split->windows;
  contest.evaluation().notes.push_back(absl::StrFormat(
      "Kept %s, by its score on the validation part. %d rows "
      "trained the models "
      "and %d validated them. The other figures are from %s.",
      contest.evaluation().kept, windows.Count(kTraining),
      windows.Count(kValidation),
      columns.has_test_tasks()
          ? columns.test_tasks()
          : absl::StrCat(windows.Count(kTest), " further rows")));
  ABSL_RETURN_IF_ERROR(Publish(contest, options.output_dir));
  evaluation = std::move(contest.evaluation());
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Config> FitConfig(const fs::path& file, const TableData& columns,
                                 std::optional<uint64_t> seed) {
  Config config;
  if (!file.empty()) {
    ABSL_ASSIGN_OR_RETURN(ConfigText text, ConfigText::Read(file));
    config = std::move(text.config);
  }
  if (seed) config.set_seed(*seed);
  Override(columns, *config.mutable_data()->MutableExtension(table));
  return config;
}

absl::StatusOr<Evaluation> Fit(Config config, const FitOptions& options) {
  Evaluation evaluation;
  ABSL_RETURN_IF_ERROR(
      CatchErrors([&] { return Run(std::move(config), options, evaluation); }));
  return evaluation;
}

}  // namespace np
