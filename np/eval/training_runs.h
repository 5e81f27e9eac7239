#ifndef NP_EVAL_TRAINING_RUNS_H_
#define NP_EVAL_TRAINING_RUNS_H_

#include <ATen/core/Tensor.h>

#include <vector>

#include "absl/status/status.h"
#include "np/eval/eval_options.h"
#include "np/eval/pipeline.h"

namespace np {

// Trains each entry's model on the device, and stores it as soon as it is done.
// Several jobs run at once, and share the threads. After a failure no further
// one starts. A model that another run is training is waited for.
absl::Status TrainAndStore(std::vector<const Pipeline::Entry*> entries,
                           const EvalOptions& options, at::Device device);

// With `retrain`, only its last checkpoint shows that a model is done, so that
// stays until this is called. One that another run is using is left alone.
void DropCheckpoint(const Pipeline::Entry& entry, const EvalOptions& options);

}  // namespace np

#endif  // NP_EVAL_TRAINING_RUNS_H_
