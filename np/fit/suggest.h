#ifndef NP_FIT_SUGGEST_H_
#define NP_FIT_SUGGEST_H_

#include <cstdint>
#include <filesystem>
#include <vector>

#include "absl/status/statusor.h"
#include "np/fit/fitted_model.h"
#include "np/fit/query.h"

namespace np {

struct Suggestions {
  // The chosen rows of the candidates, the best first.
  std::vector<int64_t> rows;
  Table sites;
  // Each one's rank, and the share of the targets' variance that it is expected
  // to remove after those before it.
  std::vector<Column> columns;
};

// Picks `count` sites for sensors that measure every output, one after another.
// The candidates need no task, and those at the same place count once.
absl::StatusOr<Suggestions> Suggest(const FittedModel& fitted,
                                    const Query& query,
                                    const std::filesystem::path& candidates,
                                    int64_t count);

}  // namespace np

#endif  // NP_FIT_SUGGEST_H_
