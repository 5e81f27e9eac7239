#ifndef NP_FIT_FIT_H_
#define NP_FIT_FIT_H_

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "np/eval/config.pb.h"
#include "np/eval/report/results.h"

namespace np {

struct FitOptions {
  // Gets model.safetensors, config.pbtxt, results.json and report.html.
  std::filesystem::path output_dir;
  // For all of the work.
  absl::Duration time = absl::Minutes(5);
  // If above 0, no model takes more steps, and the time does not count. A fit
  // then repeats exactly.
  int64_t steps = 0;
  // The networks to try beside the constant and the GP. All, if empty.
  std::vector<std::string> only;

  // The processor's cores, if 0.
  int threads = 0;
};

// For a config whose data is a table, and which has no experiments. Trains a
// constant, a GP and networks, and keeps the one that validates best. A failure
// leaves the files of an earlier fit as they were, and the same call continues
// a fit that was stopped.
absl::StatusOr<Evaluation> Fit(Config config, const FitOptions& options);

}  // namespace np

#endif  // NP_FIT_FIT_H_
