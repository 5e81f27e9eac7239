// The recipe in a model file whose checksum is right, as far as a prediction.

#include "np/fit/fitted_model.h"

#include <algorithm>
#include <string>

#include "absl/log/absl_check.h"
#include "absl/strings/ascii.h"
#include "np/core/model_file.h"
#include "np/fit/predict.h"
#include "np/fuzz/fuzz.h"

void np::Fuzz(std::string_view bytes) {
  static const NamedTensors kWeights =
      ReadModelFile("np/fit/testdata/version_1.safetensors").value().weights;
  // The header is JSON, which cannot hold just any bytes.
  if (!std::ranges::all_of(bytes, absl::ascii_isascii)) return;
  const std::filesystem::path path = Scratch("model");
  ABSL_CHECK_OK(WriteModelFile(path, {std::string(bytes), kWeights}));
  const auto fitted = FittedModel::Load(path);
  if (!fitted.ok()) return;
  const auto query =
      Query::Read(*fitted, "examples/known.csv", "examples/asked.csv");
  if (query.ok()) Predict(*fitted, *query, {.samples = 1}).IgnoreError();
}
