#ifndef NP_CORE_TEXT_PROTO_H_
#define NP_CORE_TEXT_PROTO_H_

#include <string_view>

#include "absl/status/status.h"
#include "google/protobuf/text_format.h"

namespace np {

// Parses text that is not trusted, and so limits its nesting. An error starts
// with its line, and lists the valid names where one is unknown.
absl::Status ParseTextProto(
    std::string_view text, google::protobuf::Message& message,
    google::protobuf::TextFormat::ParseInfoTree* lines = nullptr);

}  // namespace np

#endif  // NP_CORE_TEXT_PROTO_H_
