// One safetensors file holds a model's weights, its resolved config and the
// version of this format.

#ifndef NP_CORE_MODEL_FILE_H_
#define NP_CORE_MODEL_FILE_H_

#include <filesystem>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "np/core/parameters.h"

namespace np {

struct ModelFile {
  std::string config;  // A text proto.
  NamedTensors weights;
};

// The write is atomic.
absl::Status WriteModelFile(const std::filesystem::path& path,
                            const ModelFile& file);

absl::StatusOr<ModelFile> ReadModelFile(const std::filesystem::path& path);

// Copies weights into a model's parameters. Changes nothing unless all names
// and shapes match.
absl::Status LoadWeights(const NamedTensors& weights,
                         const NamedTensors& parameters);

}  // namespace np

#endif  // NP_CORE_MODEL_FILE_H_
