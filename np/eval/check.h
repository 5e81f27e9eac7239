// Regression checks: a config's expected scores against an evaluation's.

#ifndef NP_EVAL_CHECK_H_
#define NP_EVAL_CHECK_H_

#include <filesystem>

#include "absl/status/status.h"
#include "np/eval/config.pb.h"
#include "np/eval/report/results.h"

namespace np {

// Fails with a table of the scores that moved or have no expectation. If the
// evaluation is `complete`, an expectation without a result fails too.
absl::Status CheckExpected(const Config& config, const Evaluation& evaluation,
                           bool complete);

// Writes the scores into the config file as its expected ones, and leaves the
// rest of its text alone. Tolerances and floors stay. If the evaluation is
// `complete`, expectations without a result go.
absl::Status UpdateExpected(const std::filesystem::path& path,
                            const Evaluation& evaluation, bool complete);

}  // namespace np

#endif  // NP_EVAL_CHECK_H_
