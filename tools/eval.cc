#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <iostream>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/status/status_macros.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "np/core/ranks.h"
#include "np/eval/check.h"
#include "np/eval/config_file.h"
#include "np/eval/evaluate.h"
#include "np/eval/plugin_list.h"
#include "np/eval/report/report.h"
#include "tools/command_line.h"

ABSL_FLAG(std::string, config, "", "");
ABSL_FLAG(std::string, output_dir, "", "");
ABSL_FLAG(std::string, model_dir, "", "");
ABSL_FLAG(std::vector<std::string>, only, {}, "");
ABSL_FLAG(std::string, override, "", "");
ABSL_FLAG(bool, retrain, false, "");
ABSL_FLAG(std::optional<uint64_t>, seed, std::nullopt, "");
ABSL_FLAG(int, threads, 0, "");
ABSL_FLAG(int, jobs, 0, "");
ABSL_FLAG(double, checkpoint_seconds, 30, "");
ABSL_FLAG(std::string, shard, "0/1", "");
ABSL_FLAG(std::string, device, "cpu", "");
ABSL_FLAG(std::string, test_tasks, "", "");
ABSL_FLAG(bool, check, false, "");
ABSL_FLAG(bool, update_expected, false, "");
ABSL_FLAG(bool, list, false, "");

namespace np {
namespace {

namespace fs = std::filesystem;

constexpr char kUsage[] = R"(Trains and scores the models of a config.

  ardnp-eval --config=sawtooth_ardnp.pbtxt

  --config=FILE      Also looked up under configs/. For a folder, each of its
                     configs runs, and reports to a folder of its own.
  --output_dir=DIR   Gets results.json and report.html. By default, out/ and
                     the config's name.
  --model_dir=DIR    Stores the models trained. By default out/models, or
                     models/ in --output_dir if that is given.
  --only=NAME,...    Computes just these results.
  --override=TEXT    A text proto that changes the config.
  --retrain          Trains even the models that are stored.
  --seed=N           Replaces the config's seed, and so trains anew.
  --threads=N        By default, or if 0, one for each core.
  --jobs=N           Trains so many models at once. By default 1, or on a GPU
                     one for each thread.
  --checkpoint_seconds=S
                     How often training saves its state. By default 30. After
                     any stop, the same command continues.
  --shard=I/N        Does part I, from 0, of N. The last to end reports.
  --device=NAME      cpu (the default), cuda or cuda:N.
  --test_tasks=FILE  Replaces the test tasks by a file with the columns task,
                     role, x and y, or a table's own columns and role.
  --check            Fails unless the scores are those that the config expects.
  --update_expected  Writes the scores into the config as its expected ones.
  --list             Prints the reference of plugins and options.
)";

std::pair<int, int> ShardAndShards() {
  const std::pair<std::string, std::string> texts =
      absl::StrSplit(absl::GetFlag(FLAGS_shard), absl::MaxSplits('/', 1));
  int shard = 0;
  int shards = 0;
  if (!absl::SimpleAtoi(texts.first, &shard) ||
      !absl::SimpleAtoi(texts.second, &shards) || shard < 0 ||
      shard >= shards) {
    ExitWithWrongUsage("--shard must be I/N, with I from 0 to N - 1");
  }
  return {shard, shards};
}

EvalOptions OptionsFromFlags() {
  if (absl::GetFlag(FLAGS_config).empty()) {
    ExitWithWrongUsage("--config is needed");
  }
  RequireRange("threads", absl::GetFlag(FLAGS_threads), 0, kMaxThreads);
  RequireRange("jobs", absl::GetFlag(FLAGS_jobs), 0, kMaxThreads);
  RequireRange("checkpoint_seconds", absl::GetFlag(FLAGS_checkpoint_seconds), 0,
               1e9);
  if (absl::GetFlag(FLAGS_update_expected) &&
      (absl::GetFlag(FLAGS_check) || absl::GetFlag(FLAGS_seed) ||
       !absl::GetFlag(FLAGS_override).empty() ||
       !absl::GetFlag(FLAGS_test_tasks).empty())) {
    ExitWithWrongUsage(
        "--update_expected cannot go with --check, --override, --seed or "
        "--test_tasks");
  }
  EvalOptions options = {.output_dir = absl::GetFlag(FLAGS_output_dir),
                         .model_dir = absl::GetFlag(FLAGS_model_dir),
                         .shipped_models = ConfigsDir() / "models",
                         .only = absl::GetFlag(FLAGS_only),
                         .retrain = absl::GetFlag(FLAGS_retrain),
                         .test_tasks = absl::GetFlag(FLAGS_test_tasks),
                         .threads = absl::GetFlag(FLAGS_threads),
                         .device = absl::GetFlag(FLAGS_device),
                         .jobs = absl::GetFlag(FLAGS_jobs),
                         .checkpoint_interval = absl::Seconds(
                             absl::GetFlag(FLAGS_checkpoint_seconds))};
  std::tie(options.shard, options.shards) = ShardAndShards();
  return options;
}

absl::StatusOr<ConfigFile> ReadConfig(const fs::path& path) {
  ABSL_ASSIGN_OR_RETURN(
      ConfigFile file,
      ConfigFile::Read(path, absl::GetFlag(FLAGS_override), ConfigsDir()));
  if (const auto seed = absl::GetFlag(FLAGS_seed)) file.set_seed(*seed);
  if (absl::GetFlag(FLAGS_check) && file.config().expected().empty()) {
    return absl::FailedPreconditionError(absl::StrCat(
        path.string(), " expects no scores. --update_expected writes them"));
  }
  return file;
}

absl::Status RunConfig(const fs::path& path, const ConfigFile& file,
                       const EvalOptions& options) {
  ABSL_ASSIGN_OR_RETURN(const Evaluation evaluation, Evaluate(file, options));
  if (!Leads()) return absl::OkStatus();
  if (evaluation.results.empty()) {
    std::cout << "This shard of " << path.string()
              << " is done. The last to end writes the report.\n";
    return absl::OkStatus();
  }
  std::cout << FormatTable(evaluation)
            << "\nReport: " << (options.output_dir / "report.html").string()
            << '\n'
            << std::flush;
  if (absl::GetFlag(FLAGS_update_expected)) {
    ABSL_RETURN_IF_ERROR(
        UpdateExpected(path, evaluation, options.only.empty()));
    std::cout << "Updated the expected scores in " << path.string() << '\n';
  }
  if (absl::GetFlag(FLAGS_check)) {
    ABSL_RETURN_IF_ERROR(
        CheckExpected(file.config(), evaluation, options.only.empty()));
    std::cout << "All scores are as expected.\n";
  }
  return absl::OkStatus();
}

absl::Status RunFolder(const fs::path& folder, const EvalOptions& options) {
  std::vector<fs::path> paths;
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(folder, unreadable)) {
    const std::string name = entry.path().filename();
    if (name.ends_with(".pbtxt") && !name.starts_with('.')) {
      paths.push_back(entry.path());
    }
  }
  if (paths.empty()) {
    return absl::NotFoundError(
        absl::StrCat("found no .pbtxt file in ", folder.string()));
  }
  std::ranges::sort(paths);
  std::vector<ConfigFile> files;
  for (const fs::path& path : paths) {
    ABSL_ASSIGN_OR_RETURN(files.emplace_back(), ReadConfig(path));
  }
  ABSL_RETURN_IF_ERROR(Prepare(files, options));
  std::vector<std::string> faults;
  for (size_t i = 0; i < paths.size(); ++i) {
    EvalOptions own = options;
    own.retrain = false;
    own.shard = options.ShardOfConfig(i);
    own.output_dir /= paths[i].stem();
    if (absl::Status status = RunConfig(paths[i], files[i], own);
        !status.ok()) {
      // The other ranks may not know of it, and would wait for this one.
      if (ThisRun().count > 1) return status;
      faults.push_back(absl::StrCat(paths[i].string(), ": ", status.message()));
    }
  }
  return faults.empty() ? Conclude(files, options)
                        : absl::AbortedError(absl::StrJoin(faults, "\n\n"));
}

absl::Status Run(EvalOptions options) {
  const fs::path path =
      FindConfig(absl::GetFlag(FLAGS_config), "", ConfigsDir());
  std::error_code missing;
  const bool folder = fs::is_directory(path, missing);
  options.ChooseFolders(folder ? fs::canonical(path, missing).filename()
                               : path.stem());
  if (folder) return RunFolder(path, options);
  ABSL_ASSIGN_OR_RETURN(const ConfigFile file, ReadConfig(path));
  return RunConfig(path, file, options);
}

// Only the leader speaks, unless another rank fails alone.
int RunOnRanks(const EvalOptions& options) {
  absl::Status status = JoinRanks();
  if (!Leads()) std::cerr.setstate(std::ios::failbit);
  if (status.ok()) status = Run(options);
  // If the leader has the same fault, it ends this rank in the meantime.
  if (!status.ok() && !Leads()) absl::SleepFor(absl::Seconds(3));
  std::cerr.clear();
  std::cout.flush();
  const int exit_status = ExitStatus(status);
  LeaveRanks(!status.ok());
  return exit_status;
}

}  // namespace
}  // namespace np

int main(int argc, char** argv) {
  np::StartTool(argc, argv, np::kUsage);
  if (absl::GetFlag(FLAGS_list)) {
    std::cout << np::ListPlugins();
    return 0;
  }
  const np::EvalOptions options = np::OptionsFromFlags();
  np::KeepFreedMemory();
  return np::RunOnRanks(options);
}
