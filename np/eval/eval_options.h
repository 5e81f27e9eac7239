#ifndef NP_EVAL_EVAL_OPTIONS_H_
#define NP_EVAL_EVAL_OPTIONS_H_

#include <filesystem>
#include <string>
#include <vector>

#include "absl/time/time.h"

namespace np {

inline constexpr int kMaxThreads = 1024;

struct EvalOptions {
  // Shards change places from one config to the next, or the first would get
  // every config's first model.
  int ShardOfConfig(int index) const { return (shard + index) % shards; }

  // Gives the folders that are empty their defaults.
  void ChooseFolders(const std::filesystem::path& config_name) {
    if (model_dir.empty()) {
      model_dir = (output_dir.empty() ? "out" : output_dir) / "models";
    }
    if (output_dir.empty()) output_dir = "out" / config_name;
  }

  // Gets results.json, report.html and resolved.pbtxt.
  std::filesystem::path output_dir;
  // Where trained models are stored and looked for.
  std::filesystem::path model_dir;
  // Where to look for a trained model that `model_dir` lacks.
  std::filesystem::path shipped_models;
  // The results to compute. All, if empty.
  std::vector<std::string> only;
  // Trains even the models that are stored.
  bool retrain = false;
  // A table that replaces the test tasks.
  std::filesystem::path test_tasks;
  // The processor's cores, if 0.
  int threads = 0;
  std::string device = "cpu";
  // How many models train at once. If 0, one, or on a GPU one for each thread.
  int jobs = 0;
  // The most training that a kill may cost.
  absl::Duration checkpoint_interval = absl::Seconds(30);
  // So many runs share the results, and this is one of them, from 0.
  int shards = 1;
  int shard = 0;
};

}  // namespace np

#endif  // NP_EVAL_EVAL_OPTIONS_H_
