#ifndef NP_CORE_FILE_LOCK_H_
#define NP_CORE_FILE_LOCK_H_

#include <filesystem>
#include <memory>
#include <string_view>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

namespace np {

// Keeps other processes and threads from a file or a folder. The system
// releases it when its process ends, however that happens.
class FileLock {
 public:
  using Taken = absl::StatusOr<std::unique_ptr<FileLock>>;

  // Both create the file `path`, which is removed on release. Errors and the
  // notice of a wait speak of it as `what`.
  static Taken Try(const std::filesystem::path& path, std::string_view what);
  static Taken Wait(
      const std::filesystem::path& path, std::string_view what,
      absl::FunctionRef<bool()> give_up = [] { return false; });

  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

 private:
  FileLock(std::filesystem::path path, int file)
      : path_(std::move(path)), file_(file) {}

  std::filesystem::path path_;
  int file_;
};

}  // namespace np

#endif  // NP_CORE_FILE_LOCK_H_
