// Trained models, found by their recipe. A file is named after a hash of the
// recipe and holds the recipe itself, which must match in full.

#ifndef NP_EVAL_MODEL_STORE_H_
#define NP_EVAL_MODEL_STORE_H_

#include <filesystem>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "np/core/model.h"
#include "np/core/model_file.h"
#include "np/train/recipe.pb.h"

namespace np {

// Such as "ar_dnp-0123456789abcdef.safetensors". Options at their defaults do
// not count, so a new option renames no file.
std::string ModelFileName(const Recipe& recipe);

absl::Status SaveModel(const std::filesystem::path& path, const Recipe& recipe,
                       const Model& model);

// Options that were added since it was written take their defaults.
absl::StatusOr<Recipe> RecipeIn(const ModelFile& file,
                                const std::filesystem::path& path);

// Loads the file's weights, and returns true, if it exists and was trained by
// this resolved recipe.
absl::StatusOr<bool> LoadModel(const std::filesystem::path& path,
                               const Recipe& recipe, Model& model);

}  // namespace np

#endif  // NP_EVAL_MODEL_STORE_H_
