#include "np/core/file_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <iostream>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"

namespace np {
namespace {

bool IsAt(int file, const std::filesystem::path& path) {
  struct stat held = {};
  struct stat named = {};
  return fstat(file, &held) == 0 && stat(path.c_str(), &named) == 0 &&
         held.st_ino == named.st_ino;
}

}  // namespace

FileLock::Taken FileLock::Wait(const std::filesystem::path& path,
                               std::string_view what,
                               absl::FunctionRef<bool()> give_up) {
  for (bool first = true;; first = false) {
    Taken lock = Try(path, what);
    if (!absl::IsAlreadyExists(lock.status()) || give_up()) return lock;
    if (first) {
      std::cerr << absl::StrCat("Waiting, since ", lock.status().message(),
                                "\n");
    }
    absl::SleepFor(absl::Milliseconds(50));
  }
}

FileLock::Taken FileLock::Try(const std::filesystem::path& path,
                              std::string_view what) {
  const std::string failure = absl::StrCat("cannot lock ", what);
  while (true) {
    const int file = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0) return absl::ErrnoToStatus(errno, failure);
    absl::Cleanup closer = [file] { close(file); };
    if (flock(file, LOCK_EX | LOCK_NB) != 0) {
      return errno == EWOULDBLOCK ? absl::AlreadyExistsError(absl::StrCat(
                                        "another run is writing ", what))
                                  : absl::ErrnoToStatus(errno, failure);
    }
    // The last holder may have removed the file since it was opened.
    if (IsAt(file, path)) {
      std::move(closer).Cancel();
      return std::unique_ptr<FileLock>(new FileLock(path, file));
    }
  }
}

FileLock::~FileLock() {
  unlink(path_.c_str());
  close(file_);
}

}  // namespace np
