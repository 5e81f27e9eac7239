// One safetensors file holds a model's weights, its resolved config, a checksum
// of both, and the version of this format.

#ifndef NP_CORE_MODEL_FILE_H_
#define NP_CORE_MODEL_FILE_H_

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "np/core/parameters.h"
#include "np/core/safetensors.h"

namespace np {

struct ModelFile {
  std::string config;  // A text proto.
  NamedTensors weights;
};

// The CRC-32C of the config, and then of each tensor in order of name: the line
// "\nNAME BYTES_OF_AN_ELEMENT SIZE,SIZE,...\n" and its bytes.
uint32_t Checksum(const ModelFile& file);

// The write is atomic.
absl::Status WriteModelFile(const std::filesystem::path& path,
                            const ModelFile& file);

// Refuses a file that has changed since, or whose weights are not finite.
absl::StatusOr<ModelFile> ReadModelFile(const std::filesystem::path& path,
                                        size_t max_bytes = kMaxModelBytes);

// Copies weights into a model's parameters. Changes nothing unless all names
// and shapes match.
absl::Status LoadWeights(const NamedTensors& weights,
                         const NamedTensors& parameters);

}  // namespace np

#endif  // NP_CORE_MODEL_FILE_H_
