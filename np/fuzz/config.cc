// A config, as far as the study that it assembles.

#include "absl/log/absl_check.h"
#include "np/core/options.h"
#include "np/eval/study.h"
#include "np/fuzz/fuzz.h"

void np::Fuzz(std::string_view bytes) {
  const auto file = ConfigFile::Parse("config", bytes);
  if (!file.ok()) return;
  const auto study = Study::Assemble(*file);
  if (!study.ok()) return;
  // The resolved config can be run again.
  ABSL_CHECK_OK(ConfigFile::Parse("resolved", ToText(study->config)));
}
