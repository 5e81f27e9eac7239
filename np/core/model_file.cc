#include "np/core/model_file.h"

#include <c10/core/GradMode.h>

#include <utility>

#include "absl/crc/crc32c.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace np {
namespace {

constexpr char kVersionKey[] = "ardnp_format_version";
constexpr char kVersion[] = "1";
constexpr char kConfigKey[] = "config";
constexpr char kChecksumKey[] = "crc32c";

std::string ChecksumText(const ModelFile& file) {
  return absl::StrCat(absl::Hex(Checksum(file), absl::kZeroPad8));
}

}  // namespace

uint32_t Checksum(const ModelFile& file) {
  absl::crc32c_t sum = absl::ComputeCrc32c(file.config);
  for (const auto& [name, tensor] : file.weights) {
    const at::Tensor dense = tensor.cpu().contiguous();
    sum = absl::ExtendCrc32c(
        sum, absl::StrCat("\n", name, " ", dense.element_size(), " ",
                          absl::StrJoin(dense.sizes(), ","), "\n"));
    sum = absl::ExtendCrc32c(
        sum,
        {static_cast<const char*>(dense.const_data_ptr()), dense.nbytes()});
  }
  return static_cast<uint32_t>(sum);
}

absl::Status WriteModelFile(const std::filesystem::path& path,
                            const ModelFile& file) {
  return WriteSafetensors(path, {{{kVersionKey, kVersion},
                                  {kConfigKey, file.config},
                                  {kChecksumKey, ChecksumText(file)}},
                                 file.weights});
}

absl::StatusOr<ModelFile> ReadModelFile(const std::filesystem::path& path,
                                        size_t max_bytes) {
  ABSL_ASSIGN_OR_RETURN(Safetensors contents, ReadSafetensors(path, max_bytes));
  const std::string& version = contents.metadata[kVersionKey];
  if (version.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat(path.string(), " is not an ardnp model file"));
  }
  if (version != kVersion) {
    return absl::InvalidArgumentError(
        absl::StrCat(path.string(), " has format version ", version,
                     ", and this release reads version ", kVersion));
  }
  ModelFile file = {contents.metadata[kConfigKey], std::move(contents.tensors)};
  if (contents.metadata[kChecksumKey] != ChecksumText(file)) {
    return absl::DataLossError(absl::StrCat(
        path.string(),
        " is damaged or was altered: its checksum does not match"));
  }
  for (const auto& [name, tensor] : file.weights) {
    if (tensor.isfinite().all().item<bool>()) continue;
    return absl::DataLossError(
        absl::StrCat(path.string(), ": ", name, " is not finite"));
  }
  return file;
}

absl::Status LoadWeights(const NamedTensors& weights,
                         const NamedTensors& parameters) {
  for (const auto& [name, weight] : weights) {
    if (!parameters.contains(name)) {
      return absl::InvalidArgumentError(
          absl::StrCat("the model has no parameter ", name));
    }
  }
  for (const auto& [name, parameter] : parameters) {
    const auto weight = weights.find(name);
    if (weight == weights.end()) {
      return absl::InvalidArgumentError(
          absl::StrCat("the weights lack ", name));
    }
    if (weight->second.sizes() != parameter.sizes()) {
      return absl::InvalidArgumentError(
          c10::str(name, " has the shape ", weight->second.sizes(),
                   ", and the model needs ", parameter.sizes()));
    }
  }
  const c10::NoGradGuard no_gradients;
  for (const auto& [name, parameter] : parameters) {
    parameter.copy_(weights.at(name));
  }
  return absl::OkStatus();
}

}  // namespace np
