#ifndef NP_EVAL_EVALUATE_H_
#define NP_EVAL_EVALUATE_H_

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "np/eval/config_file.h"
#include "np/eval/report/results.h"

namespace np {

struct EvalOptions {
  // Gets results.json, report.html, resolved.pbtxt and any models/ trained.
  std::filesystem::path output_dir;
  // Where to look for a trained model that the output folder lacks.
  std::filesystem::path shipped_models;
  // The results to compute. All, if empty.
  std::vector<std::string> only;
  // Trains even the models that are stored.
  bool retrain = false;
  // A CSV file that replaces the test tasks.
  std::filesystem::path test_tasks;
  // The processor's cores, if 0.
  int threads = 0;
};

// Checks everything, then trains what is not stored, scores, and reports.
absl::StatusOr<Evaluation> Evaluate(const ConfigFile& file,
                                    const EvalOptions& options);

}  // namespace np

#endif  // NP_EVAL_EVALUATE_H_
