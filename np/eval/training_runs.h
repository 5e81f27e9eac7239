#ifndef NP_EVAL_TRAINING_RUNS_H_
#define NP_EVAL_TRAINING_RUNS_H_

#include <ATen/core/Tensor.h>

#include <filesystem>
#include <vector>

#include "absl/status/status.h"
#include "np/eval/pipeline.h"

namespace np {

// Trains each entry's model on its device, and stores it in `model_dir` as soon
// as it is done. So many `jobs` run at once, and share the threads. After a
// failure no further one starts.
absl::Status TrainAndStore(std::vector<const Pipeline::Entry*> entries,
                           const std::filesystem::path& model_dir,
                           at::Device device, int jobs);

}  // namespace np

#endif  // NP_EVAL_TRAINING_RUNS_H_
