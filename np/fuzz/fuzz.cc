#include "np/fuzz/fuzz.h"

#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <fstream>

#include "absl/strings/str_cat.h"

std::filesystem::path np::Scratch(std::string_view name,
                                  std::string_view contents) {
  std::filesystem::path path = std::filesystem::temp_directory_path() /
                               absl::StrCat(getpid(), "-", name);
  // A library may still hold the last one open.
  std::filesystem::remove(path);
  std::ofstream(path, std::ios::binary) << contents;
  return path;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  np::Fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}
