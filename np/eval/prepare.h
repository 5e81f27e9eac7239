#ifndef NP_EVAL_PREPARE_H_
#define NP_EVAL_PREPARE_H_

#include <span>

#include "absl/status/status.h"
#include "np/eval/eval_options.h"
#include "np/eval/study.h"

namespace np {

// Whether the model is ready to score: it needs no training, or was stored.
absl::StatusOr<bool> LoadStored(const Pipeline::Entry& entry,
                                const EvalOptions& options);

// Gives the studies' models their weights and their device: loads those that
// are stored, and trains the others. Of the models that several studies share,
// only the first gets its weights.
absl::Status PrepareModels(std::span<const Study> studies,
                           const EvalOptions& options);

}  // namespace np

#endif  // NP_EVAL_PREPARE_H_
