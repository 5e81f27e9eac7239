// The safetensors format: the length of a JSON header, the header, then the
// tensors' bytes. Holds float32 and float64.

#ifndef NP_CORE_SAFETENSORS_H_
#define NP_CORE_SAFETENSORS_H_

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "np/core/parameters.h"

namespace np {

struct Safetensors {
  std::map<std::string, std::string> metadata;
  NamedTensors tensors;
};

absl::Status WriteSafetensors(const std::filesystem::path& path,
                              const Safetensors& contents);

// Room for the largest model that is allowed.
inline constexpr size_t kMaxModelBytes = size_t{1} << 29;

absl::StatusOr<Safetensors> ReadSafetensors(const std::filesystem::path& path,
                                            size_t max_bytes = kMaxModelBytes);

}  // namespace np

#endif  // NP_CORE_SAFETENSORS_H_
