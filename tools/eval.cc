#include <cstdint>
#include <filesystem>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "np/eval/config_file.h"
#include "np/eval/evaluate.h"
#include "np/eval/plugin_list.h"
#include "np/eval/report/report.h"
#include "tools/command_line.h"

ABSL_FLAG(std::string, config, "", "");
ABSL_FLAG(std::string, output_dir, "", "");
ABSL_FLAG(std::vector<std::string>, only, {}, "");
ABSL_FLAG(std::string, override, "", "");
ABSL_FLAG(bool, retrain, false, "");
ABSL_FLAG(std::optional<uint64_t>, seed, std::nullopt, "");
ABSL_FLAG(int, threads, 0, "");
ABSL_FLAG(std::string, test_tasks, "", "");
ABSL_FLAG(bool, list, false, "");

namespace np {
namespace {

constexpr char kUsage[] = R"(Trains and scores the models of a config.

  eval --config=sawtooth_ardnp.pbtxt

  --config=FILE      Also looked up under configs/.
  --output_dir=DIR   Gets results.json, report.html and any models trained.
                     By default, out/ and the config's name.
  --only=NAME,...    Computes just these results.
  --override=TEXT    A text proto that changes the config.
  --retrain          Trains even the models that are stored.
  --seed=N           Replaces the config's seed, and so trains anew.
  --threads=N        By default, or if 0, one for each core.
  --test_tasks=FILE  Replaces the test tasks by a CSV file: task,role,x,y.
  --list             Prints every plugin with its default options.
)";

constexpr int kMaxThreads = 1024;

absl::Status Run() {
  const std::filesystem::path name = absl::GetFlag(FLAGS_config);
  std::error_code missing;
  const bool shipped = !std::filesystem::exists(name, missing) &&
                       std::filesystem::exists(ConfigsDir() / name, missing);
  ABSL_ASSIGN_OR_RETURN(ConfigFile file,
                        ConfigFile::Read(shipped ? ConfigsDir() / name : name,
                                         absl::GetFlag(FLAGS_override)));
  if (const auto seed = absl::GetFlag(FLAGS_seed)) file.set_seed(*seed);

  EvalOptions options = {.output_dir = absl::GetFlag(FLAGS_output_dir),
                         .shipped_models = ConfigsDir() / "models",
                         .only = absl::GetFlag(FLAGS_only),
                         .retrain = absl::GetFlag(FLAGS_retrain),
                         .test_tasks = absl::GetFlag(FLAGS_test_tasks),
                         .threads = absl::GetFlag(FLAGS_threads)};
  if (options.output_dir.empty()) options.output_dir = "out" / name.stem();
  ABSL_ASSIGN_OR_RETURN(const Evaluation evaluation, Evaluate(file, options));
  std::cout << FormatTable(evaluation)
            << "\nReport: " << (options.output_dir / "report.html").string()
            << '\n';
  return absl::OkStatus();
}

}  // namespace
}  // namespace np

int main(int argc, char** argv) {
  np::StartTool(argc, argv, np::kUsage);
  if (absl::GetFlag(FLAGS_list)) {
    std::cout << np::ListPlugins();
    return 0;
  }
  if (absl::GetFlag(FLAGS_config).empty()) {
    np::ExitWithWrongUsage("--config is needed");
  }
  if (const int threads = absl::GetFlag(FLAGS_threads);
      threads < 0 || threads > np::kMaxThreads) {
    np::ExitWithWrongUsage(
        absl::StrCat("--threads must be between 0 and ", np::kMaxThreads));
  }
  np::KeepFreedMemory();
  return np::ExitStatus(np::Run());
}
