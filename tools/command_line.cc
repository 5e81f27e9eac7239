#include "tools/command_line.h"

#include <malloc.h>

#include <cstdlib>
#include <iostream>
#include <set>
#include <span>
#include <vector>

#include "absl/flags/parse.h"
#include "absl/strings/str_cat.h"

namespace np {
namespace {

constexpr int kWrongUsage = 2;

bool parsing = false;

}  // namespace

void StartTool(int argc, char** argv, std::string_view usage) {
  std::set<std::string_view> flags;
  for (const std::string_view argument : std::span(argv + 1, argc - 1)) {
    if (argument == "--help" || argument == "-h") {
      std::cout << usage;
      std::exit(0);
    }
    // Abseil would silently keep the last one.
    const std::string_view flag = argument.substr(0, argument.find('='));
    if (flag.starts_with("--") && !flags.insert(flag).second) {
      ExitWithWrongUsage(absl::StrCat(flag, " is given twice"));
    }
  }
  // Abseil names a bad flag and exits, but with the status 1.
  std::atexit([] {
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

int ExitStatus(const absl::Status& status) {
  if (status.ok()) return 0;
  std::cerr << "ERROR: " << status.message() << '\n';
  return 1;
}

std::filesystem::path ConfigsDir() {
  const char* root = std::getenv("BUILD_WORKSPACE_DIRECTORY");
  return std::filesystem::path(root ? root : "") / "configs";
}

}  // namespace np
