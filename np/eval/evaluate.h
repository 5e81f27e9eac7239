#ifndef NP_EVAL_EVALUATE_H_
#define NP_EVAL_EVALUATE_H_

#include <span>

#include "absl/status/statusor.h"
#include "np/eval/config_file.h"
#include "np/eval/eval_options.h"
#include "np/eval/report/results.h"

namespace np {

// Checks everything, then trains what is not stored, scores, and reports. It
// continues a run that was stopped. A shard does its own part, and has no
// results unless it is the last to finish.
absl::StatusOr<Evaluation> Evaluate(const ConfigFile& file,
                                    const EvalOptions& options);

// The checks and the training alone, for several configs together.
absl::Status Prepare(std::span<const ConfigFile> files,
                     const EvalOptions& options);

// Once the configs of Prepare() are evaluated, removes what `retrain` has kept
// in order to resume.
absl::Status Conclude(std::span<const ConfigFile> files,
                      const EvalOptions& options);

}  // namespace np

#endif  // NP_EVAL_EVALUATE_H_
