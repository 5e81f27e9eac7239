#include "np/core/model_file.h"

#include <c10/core/GradMode.h>

#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "np/core/safetensors.h"

namespace np {
namespace {

constexpr char kVersionKey[] = "ardnp_format_version";
constexpr char kVersion[] = "1";
constexpr char kConfigKey[] = "config";

}  // namespace

absl::Status WriteModelFile(const std::filesystem::path& path,
                            const ModelFile& file) {
  return WriteSafetensors(
      path,
      {{{kVersionKey, kVersion}, {kConfigKey, file.config}}, file.weights});
}

absl::StatusOr<ModelFile> ReadModelFile(const std::filesystem::path& path) {
  ABSL_ASSIGN_OR_RETURN(Safetensors contents, ReadSafetensors(path));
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
  return ModelFile{contents.metadata[kConfigKey], std::move(contents.tensors)};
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
