#ifndef NP_CORE_FILE_H_
#define NP_CORE_FILE_H_

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace np {

// Some editors start a text file with it.
inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// Refuses a file that is larger than `max_bytes`.
absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path,
                                     size_t max_bytes);

// Whenever the process stops, `path` holds either its old contents or all of
// the new ones. Creates missing folders.
absl::Status WriteFileAtomically(const std::filesystem::path& path,
                                 std::string_view contents);

// The same for a file that `write` makes, at the path that it is given.
absl::Status MakeFileAtomically(
    const std::filesystem::path& path,
    absl::FunctionRef<absl::Status(const std::filesystem::path&)> write);

// Creates the folder, and tries it before any long work.
absl::Status CheckWritable(const std::filesystem::path& folder);

}  // namespace np

#endif  // NP_CORE_FILE_H_
