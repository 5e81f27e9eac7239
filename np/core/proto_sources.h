// The text of every linked .proto file, for its comments. The macro np_proto
// registers it.

#ifndef NP_CORE_PROTO_SOURCES_H_
#define NP_CORE_PROTO_SOURCES_H_

#include <map>
#include <string_view>

namespace np {

// By the file's path.
inline std::map<std::string_view, std::string_view>& ProtoSources() {
  static auto* const sources = new std::map<std::string_view, std::string_view>;
  return *sources;
}

}  // namespace np

#endif  // NP_CORE_PROTO_SOURCES_H_
