#ifndef NP_CORE_FIELD_NAME_H_
#define NP_CORE_FIELD_NAME_H_

#include <string_view>

#include "absl/status/status.h"
#include "google/protobuf/message.h"

namespace np {

// Sets the number that `name` stands for, in every entry of the lists on the
// way to it. The name is the field's own, after any of the fields, plugins and
// entries' names that lead there, with dots between. It must fit one field
// only, or be one's whole path.
absl::Status SetNumber(std::string_view name, std::string_view value,
                       google::protobuf::Message& message);

}  // namespace np

#endif  // NP_CORE_FIELD_NAME_H_
