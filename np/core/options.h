// What holds for any message of options: slots, defaults and limits.

#ifndef NP_CORE_OPTIONS_H_
#define NP_CORE_OPTIONS_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/message.h"

namespace np {

// As a text proto, with the fields in the order of their numbers.
std::string ToText(const google::protobuf::Message& message);

// Whether the type is a slot for a plugin, such as ModelConfig.
bool IsSlot(const google::protobuf::Descriptor& type);

// What may be written inside a message of this type, for error messages.
std::string ValidNames(const google::protobuf::Descriptor& type);

// The extension in a slot. Protobuf would accept none, or several.
absl::StatusOr<const google::protobuf::FieldDescriptor*> PluginIn(
    const google::protobuf::Message& slot);

// Puts a linked plugin, with its default options, into an empty slot.
void SelectPlugin(std::string_view key, google::protobuf::Message& slot);

// Writes out every default, so that the message keeps its meaning if defaults
// change.
void Resolve(google::protobuf::Message& message);

// Removes every default, so that the message stays the same when options are
// added.
void StripDefaults(google::protobuf::Message& message);

// Merges as a user would expect an override to: a list is replaced, except that
// entries with a `name` merge into their namesakes, and a plugin replaces a
// different one in its slot.
void Override(const google::protobuf::Message& change,
              google::protobuf::Message& message);

// The place of a value in a message.
struct PathStep {
  const google::protobuf::FieldDescriptor* field;
  int index = -1;  // In a repeated field.
};
using FieldPath = std::vector<PathStep>;

// The indices of a field's values: just -1 if it is not repeated.
std::vector<int> Indices(const google::protobuf::Message& message,
                         const google::protobuf::FieldDescriptor* field);

const google::protobuf::Message& Child(const google::protobuf::Message& message,
                                       PathStep step);
google::protobuf::Message& MutableChild(google::protobuf::Message& message,
                                        PathStep step);

// Empty, if the message has no `name`.
std::string NameOf(const google::protobuf::Message& entry);

// Checks slots, required fields and limits. Says `where` a fault lies.
absl::Status Validate(const google::protobuf::Message& message,
                      FieldPath& where);
absl::Status Validate(const google::protobuf::Message& message);

}  // namespace np

#endif  // NP_CORE_OPTIONS_H_
