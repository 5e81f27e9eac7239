#ifndef NP_EVAL_EVALUATE_H_
#define NP_EVAL_EVALUATE_H_

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "np/eval/config_file.h"
#include "np/eval/report/results.h"

namespace np {

struct EvalOptions {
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
  // A CSV file that replaces the test tasks.
  std::filesystem::path test_tasks;
  // The processor's cores, if 0.
  int threads = 0;
  std::string device = "cpu";
  // How many models train at once. If 0, one, or on a GPU one for each thread.
  int jobs = 0;
};

// Checks everything, then trains what is not stored, scores, and reports.
absl::StatusOr<Evaluation> Evaluate(const ConfigFile& file,
                                    const EvalOptions& options);

// The checks and the training alone, for several configs together.
absl::Status Prepare(std::span<const ConfigFile> files,
                     const EvalOptions& options);

}  // namespace np

#endif  // NP_EVAL_EVALUATE_H_
