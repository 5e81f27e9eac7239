#ifndef NP_EVAL_SWEEP_H_
#define NP_EVAL_SWEEP_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "np/eval/config_file.h"
#include "np/eval/report/results.h"

namespace np {

// A config without sweeps, and the setting of each sweep that led to it.
struct Variation {
  std::vector<Setting> settings;
  ConfigFile file;
};

inline int CountSettings(const Sweep& sweep) {
  return sweep.value_size() + sweep.variant_size();
}

// Every combination, with the last sweep changing fastest.
absl::StatusOr<std::vector<Variation>> ExpandSweeps(const ConfigFile& file);

}  // namespace np

#endif  // NP_EVAL_SWEEP_H_
