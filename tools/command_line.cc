#include "tools/command_line.h"

#include <malloc.h>

#include <cstdlib>
#include <iostream>
#include <set>
#include <span>
#include <vector>

#include "absl/flags/parse.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace np {
namespace {

constexpr int kWrongUsage = 2;

bool parsing = false;

}  // namespace

void StartTool(int argc, char** argv, std::string_view usage) {
  std::set<std::string_view> flags;
  for (const std::string_view argument : std::span(argv + 1, argc - 1)) {
    if (argument.empty()) ExitWithWrongUsage("an argument is empty");
    if (!argument.starts_with('-')) continue;
    const std::string_view text = absl::StripPrefix(argument.substr(1), "-");
    const std::string_view flag = text.substr(0, text.find('='));
    if (flag.starts_with("help") || flag == "h") {
      std::cout << usage << "  --version          Prints the version.\n";
      std::exit(0);
    }
    if (flag == "version") {
      std::cout << "ardnp " NP_VERSION "\n";
      std::exit(0);
    }
    // Abseil would silently keep the last of two, and take an empty value, such
    // as a script's unset variable, for no flag at all.
    if (!flags.insert(flag).second) {
      ExitWithWrongUsage(absl::StrCat("--", flag, " is given twice"));
    }
    if (text.size() == flag.size() + 1) {
      ExitWithWrongUsage(absl::StrCat("--", flag, " has no value"));
    }
  }
  // Abseil names a bad flag and exits, but with the status 1.
  std::atexit([] {
    std::cout.flush();
    if (parsing) std::_Exit(kWrongUsage);
  });
  parsing = true;
  const std::vector<char*> rest = absl::ParseCommandLine(argc, argv);
  parsing = false;
  if (rest.size() > 1) {
    ExitWithWrongUsage(absl::StrCat("unexpected argument \"", rest[1], "\""));
  }
  if (const char* caller = std::getenv("BUILD_WORKING_DIRECTORY")) {
    std::filesystem::current_path(caller);
  }
}

void KeepFreedMemory() {
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
}

void ExitWithWrongUsage(std::string_view message) {
  std::cerr << "ERROR: " << message << ". See --help.\n";
  std::exit(kWrongUsage);
}

void RequireRange(std::string_view flag, double value, double min, double max) {
  if (value >= min && value <= max) return;
  ExitWithWrongUsage(
      absl::StrCat("--", flag, " must be between ", min, " and ", max));
}

int ExitStatus(const absl::Status& status) {
  if (status.ok()) return 0;
  std::cerr << "ERROR: " << status.message() << '\n';
  return 1;
}

std::filesystem::path ConfigsDir() {
  namespace fs = std::filesystem;
  const fs::path program = fs::read_symlink("/proc/self/exe");
  for (const fs::path& folder :
       {program.parent_path().parent_path() / "share/ardnp/configs",
        fs::path(program.string() + ".runfiles/ardnp/configs")}) {
    if (fs::is_directory(folder)) return folder;
  }
  const char* root = std::getenv("BUILD_WORKSPACE_DIRECTORY");
  return std::filesystem::path(root ? root : "") / "configs";
}

}  // namespace np
