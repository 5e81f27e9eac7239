#include "np/eval/model_store.h"

#include "absl/status/status_macros.h"
#include "absl/strings/str_format.h"
#include "np/core/options.h"
#include "np/core/random.h"
#include "np/core/text_proto.h"

namespace np {

std::string ModelFileName(const Recipe& recipe) {
  Recipe stripped = recipe;
  StripDefaults(stripped);
  return absl::StrFormat("%s-%016x.safetensors",
                         PluginIn(recipe.model()).value()->name(),
                         Fingerprint(ToText(stripped)));
}

absl::Status SaveModel(const std::filesystem::path& path, const Recipe& recipe,
                       const Model& model) {
  return WriteModelFile(path, {ToText(recipe), model.Parameters()});
}

absl::StatusOr<Recipe> RecipeIn(const ModelFile& file,
                                const std::filesystem::path& path) {
  Recipe stored;
  ABSL_RETURN_IF_ERROR(ParseTextProto(file.config, stored)).SetPrepend()
      << path.string()
      << " has a config that this release cannot read, at line ";
  Resolve(stored);
  return stored;
}

absl::StatusOr<bool> LoadModel(const std::filesystem::path& path,
                               const Recipe& recipe, Model& model) {
  if (!std::filesystem::exists(path)) return false;
  ABSL_ASSIGN_OR_RETURN(const ModelFile file, ReadModelFile(path));
  ABSL_ASSIGN_OR_RETURN(const Recipe stored, RecipeIn(file, path));
  if (ToText(stored) != ToText(recipe)) return false;
  ABSL_RETURN_IF_ERROR(LoadWeights(file.weights, model.Parameters()))
          .SetPrepend()
      << path.string() << ": ";
  return true;
}

}  // namespace np
