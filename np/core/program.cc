#include "np/core/program.h"

#include <dlfcn.h>
#include <link.h>

#include "absl/crc/crc32c.h"
#include "np/core/file.h"

namespace np {

uint32_t ProgramChecksum() {
  static const uint32_t kChecksum = [] {
    // Under Python, this code lies in a library.
    Dl_info symbol;
    link_map* object = nullptr;
    dladdr1(&kChecksum, &symbol, reinterpret_cast<void**>(&object),
            RTLD_DL_LINKMAP);
    const char* path = *object->l_name == 0 ? "/proc/self/exe" : object->l_name;
    return static_cast<uint32_t>(
        absl::ComputeCrc32c(ReadFile(path, size_t{1} << 34).value()));
  }();
  return kChecksum;
}

}  // namespace np
