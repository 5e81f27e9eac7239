#include "np/core/file.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <system_error>

#include "absl/strings/str_cat.h"

namespace np {
namespace {

// Returns false, with errno set, unless all of `contents` reached the disk.
bool WriteAndSync(const std::filesystem::path& path,
                  std::string_view contents) {
  std::FILE* file = std::fopen(path.c_str(), "wb");
  if (file == nullptr) return false;
  const bool written = std::fwrite(contents.data(), 1, contents.size(), file) ==
                           contents.size() &&
                       std::fflush(file) == 0 && fsync(fileno(file)) == 0;
  return std::fclose(file) == 0 && written;
}

}  // namespace

absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path,
                                     size_t max_bytes) {
  const std::string failure = absl::StrCat("cannot read ", path.string());
  std::error_code error;
  const size_t size = std::filesystem::file_size(path, error);
  if (error) return absl::ErrnoToStatus(error.value(), failure);
  if (size > max_bytes) {
    return absl::OutOfRangeError(absl::StrCat(
        failure, ": it has ", size, " bytes, and the limit is ", max_bytes));
  }
  std::string contents(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(contents.data(), size)) {
    return absl::ErrnoToStatus(errno, failure);
  }
  return contents;
}

absl::Status WriteFileAtomically(const std::filesystem::path& path,
                                 std::string_view contents) {
  const std::string failure = absl::StrCat("cannot write ", path.string());
  std::error_code error;
  std::filesystem::create_directories(
      std::filesystem::absolute(path).parent_path(), error);
  if (error) return absl::ErrnoToStatus(error.value(), failure);

  const std::string temporary = absl::StrCat(path.string(), ".", getpid());
  if (WriteAndSync(temporary, contents) &&
      std::rename(temporary.c_str(), path.c_str()) == 0) {
    return absl::OkStatus();
  }
  const absl::Status status = absl::ErrnoToStatus(errno, failure);
  std::filesystem::remove(temporary, error);
  return status;
}

}  // namespace np
