// What the tools share: flags, folders and exit statuses.

#ifndef TOOLS_COMMAND_LINE_H_
#define TOOLS_COMMAND_LINE_H_

#include <filesystem>
#include <string_view>

#include "absl/status/status.h"

namespace np {

// Parses the flags and moves to the caller's directory, which `bazel run`
// leaves. Exits with 0 after printing `usage` for --help or the version for
// --version, and with 2 on wrong usage.
void StartTool(int argc, char** argv, std::string_view usage);

// Each training step frees and allocates all its gradients. By default glibc
// returns that memory to the system, and faults it in again.
void KeepFreedMemory();

[[noreturn]] void ExitWithWrongUsage(std::string_view message);

// Exits with wrong usage unless the flag's value is in the range.
void RequireRange(std::string_view flag, double value, double min, double max);

// Prints a failure's message.
int ExitStatus(const absl::Status& status);

// The shipped configs: those of an installed package, those that another
// workspace gave its program as data, or else the repository's.
std::filesystem::path ConfigsDir();

}  // namespace np

#endif  // TOOLS_COMMAND_LINE_H_
