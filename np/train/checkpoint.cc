#include "np/train/checkpoint.h"

#include <ATen/ops/scalar_tensor.h>

#include <utility>

#include "absl/strings/str_cat.h"
#include "np/core/program.h"
#include "np/core/ranks.h"

namespace np {
namespace {

// It holds the weights several times over.
constexpr size_t kMaxBytes = size_t{1} << 34;
constexpr char kProgram[] = "program";

at::Tensor ThisProgram() {
  return at::scalar_tensor(ProgramChecksum(), at::kDouble);
}

}  // namespace

absl::StatusOr<std::optional<ModelFile>> Checkpoint::Read() const {
  if (!std::filesystem::exists(path)) return std::nullopt;
  absl::StatusOr<ModelFile> state = ReadModelFile(path, kMaxBytes);
  if (!state.ok()) return Unusable(state.status());
  const auto program = state->weights.extract(kProgram);
  if (only_this_program &&
      !(program && program.mapped().equal(ThisProgram()))) {
    return std::nullopt;
  }
  return *std::move(state);
}

absl::Status Checkpoint::Write(ModelFile state) const {
  if (path.empty() || !Leads()) return absl::OkStatus();
  state.weights[kProgram] = ThisProgram();
  const absl::Status status = WriteModelFile(path, state);
  return status.ok() ? status : absl::UnavailableError(status.message());
}

absl::Status Checkpoint::Unusable(const absl::Status& fault) const {
  return absl::UnavailableError(
      absl::StrCat(fault.message(), ". To train anew, remove ", path.string()));
}

}  // namespace np
