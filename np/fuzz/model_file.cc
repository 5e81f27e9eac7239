// The bytes of a model file.

#include "np/core/model_file.h"

#include "absl/log/absl_check.h"
#include "np/fuzz/fuzz.h"

void np::Fuzz(std::string_view bytes) {
  const std::filesystem::path path = Scratch("model", bytes);
  const auto file = ReadModelFile(path);
  if (!file.ok()) return;
  ABSL_CHECK_OK(WriteModelFile(path, *file));
  ABSL_CHECK_EQ(Checksum(ReadModelFile(path).value()), Checksum(*file));
}
