#ifndef NP_FIT_FIT_H_
#define NP_FIT_FIT_H_

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "np/data/table/table.pb.h"
#include "np/eval/config.pb.h"
#include "np/eval/report/results.h"

namespace np {

inline constexpr double kMaxMinutes = 1e6;

struct FitOptions {
  // Gets model.safetensors, config.pbtxt, results.json and report.html.
  std::filesystem::path output_dir;
  // For all of the work.
  double minutes = 5;
  // If above 0, no model takes more steps, and the time does not count. A fit
  // then repeats exactly.
  int64_t steps = 0;
  // The networks to try beside the constant and the GP. All, if empty.
  std::vector<std::string> only;

  // The processor's cores, if 0.
  int threads = 0;
};

// The config in `file`, if that is not empty, as the other two override it.
absl::StatusOr<Config> FitConfig(const std::filesystem::path& file,
                                 const TableData& columns,
                                 std::optional<uint64_t> seed);

// For a config whose data is a table, and which has no experiments. Trains a
// constant, a GP and networks, and keeps the one that validates best. A failure
// leaves the files of an earlier fit as they were, and the same call continues
// a fit that was stopped.
absl::StatusOr<Evaluation> Fit(Config config, const FitOptions& options);

}  // namespace np

#endif  // NP_FIT_FIT_H_
