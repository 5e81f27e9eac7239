#include "np/core/file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <random>
#include <system_error>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"

namespace np {
namespace {

absl::Status WriteError(int number, const std::filesystem::path& path) {
  return absl::ErrnoToStatus(number,
                             absl::StrCat("cannot write ", path.string()));
}

// Returns false, with errno set, unless the file reached the disk.
bool Sync(const std::filesystem::path& path) {
  const int file = open(path.c_str(), O_RDONLY);
  if (file < 0) return false;
  const bool synced = fsync(file) == 0;
  return close(file) == 0 && synced;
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
  return MakeFileAtomically(path, [&](const std::filesystem::path& temporary) {
    std::ofstream file(temporary, std::ios::binary);
    file << contents;
    file.close();
    return file ? absl::OkStatus() : WriteError(errno, path);
  });
}

absl::Status MakeFileAtomically(
    const std::filesystem::path& path,
    absl::FunctionRef<absl::Status(const std::filesystem::path&)> write) {
  std::error_code error;
  const std::filesystem::path folder =
      std::filesystem::absolute(path).parent_path();
  std::filesystem::create_directories(folder, error);
  if (error) return WriteError(error.value(), path);

  // Processes on different machines may have the same id.
  const std::string temporary =
      absl::StrCat(path.string(), ".", std::random_device()());
  absl::Status status = write(temporary);
  if (status.ok() &&
      (!Sync(temporary) || std::rename(temporary.c_str(), path.c_str()) != 0)) {
    status = WriteError(errno, path);
  }
  std::filesystem::remove(temporary, error);
  // Some file systems cannot, and the file is whole either way.
  Sync(folder);
  return status;
}

absl::Status CheckWritable(const std::filesystem::path& folder) {
  const std::filesystem::path probe = folder / ".writable";
  ABSL_RETURN_IF_ERROR(WriteFileAtomically(probe, ""));
  std::filesystem::remove(probe);
  return absl::OkStatus();
}

}  // namespace np
