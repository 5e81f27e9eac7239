#ifndef NP_FUZZ_FUZZ_H_
#define NP_FUZZ_FUZZ_H_

#include <filesystem>
#include <string_view>

namespace np {

// Each target defines it. A reader may refuse the bytes, but must not crash,
// throw, hang or break a promise.
void Fuzz(std::string_view bytes);

// A file of this process, with these contents.
std::filesystem::path Scratch(std::string_view name,
                              std::string_view contents = "");

}  // namespace np

#endif  // NP_FUZZ_FUZZ_H_
