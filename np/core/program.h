#ifndef NP_CORE_PROGRAM_H_
#define NP_CORE_PROGRAM_H_

#include <cstdint>

namespace np {

// Tells builds of the running program apart.
uint32_t ProgramChecksum();

}  // namespace np

#endif  // NP_CORE_PROGRAM_H_
