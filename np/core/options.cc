#include "np/core/options.h"

#include <glog/logging.h>

#include <algorithm>
#include <numeric>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "google/protobuf/text_format.h"
#include "np/core/options.pb.h"

namespace np {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::TextFormat;

std::vector<const FieldDescriptor*> PresentFields(const Message& message) {
  std::vector<const FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  return fields;
}

// Text lets one line of code serve every scalar type. Unset gives the default.
std::string Text(const Message& message, PathStep step) {
  std::string text;
  TextFormat::PrintFieldValueToString(message, step.field, step.index, &text);
  return text;
}

// Sets a scalar field, or appends to a repeated one.
void SetText(const std::string& text, const FieldDescriptor* field,
             Message& message) {
  CHECK(TextFormat::ParseFieldValueFromString(text, field, &message));
}

// The entry of `message`'s list that has `entry`'s name, or else a new one.
Message& Namesake(const Message& entry, const FieldDescriptor* list,
                  Message& message) {
  for (const int index : Indices(message, list)) {
    Message& candidate = MutableChild(message, {list, index});
    if (NameOf(candidate) == NameOf(entry)) return candidate;
  }
  return *message.GetReflection()->AddMessage(&message, list);
}

// Whether a field holds what Resolve() would give it, once that is stripped.
bool IsDefault(const Message& message, const FieldDescriptor* field) {
  if (field->options().HasExtension(default_plugin)) {
    const Message& slot = Child(message, {field});
    const FieldDescriptor* plugin = PluginIn(slot).value();
    return plugin->full_name() ==
               field->options().GetExtension(default_plugin) &&
           PresentFields(Child(slot, {plugin})).empty();
  }
  const Message& defaults =
      *message.GetReflection()->GetMessageFactory()->GetPrototype(
          message.GetDescriptor());
  return Text(message, {field}) == Text(defaults, {field});
}

absl::Status CheckLimits(const Message& message, PathStep step) {
  if (!step.field->options().HasExtension(limits)) return absl::OkStatus();
  const Limits& range = step.field->options().GetExtension(limits);
  const std::string text = Text(message, step);
  double value = 0;
  if (absl::SimpleAtod(text, &value) && value >= range.min() &&
      value <= range.max()) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      absl::StrFormat("%s is %s, but must be between %.15g and %.15g",
                      step.field->name(), text, range.min(), range.max()));
}

}  // namespace

std::vector<int> Indices(const Message& message, const FieldDescriptor* field) {
  if (!field->is_repeated()) return {-1};
  std::vector<int> indices(message.GetReflection()->FieldSize(message, field));
  std::ranges::iota(indices, 0);
  return indices;
}

const Message& Child(const Message& message, PathStep step) {
  const auto& reflection = *message.GetReflection();
  return step.index < 0
             ? reflection.GetMessage(message, step.field)
             : reflection.GetRepeatedMessage(message, step.field, step.index);
}

Message& MutableChild(Message& message, PathStep step) {
  const auto& reflection = *message.GetReflection();
  return step.index < 0 ? *reflection.MutableMessage(&message, step.field)
                        : *reflection.MutableRepeatedMessage(
                              &message, step.field, step.index);
}

std::string NameOf(const Message& entry) {
  const FieldDescriptor* name = entry.GetDescriptor()->FindFieldByName("name");
  return name && name->type() == FieldDescriptor::TYPE_STRING &&
                 !name->is_repeated()
             ? entry.GetReflection()->GetString(entry, name)
             : "";
}

std::string ToText(const Message& message) {
  std::string text;
  CHECK(TextFormat::PrintToString(message, &text));
  return text;
}

bool IsSlot(const Descriptor& type) { return type.extension_range_count() > 0; }

std::string ValidNames(const Descriptor& type) {
  std::vector<const FieldDescriptor*> fields;
  type.file()->pool()->FindAllExtensions(&type, &fields);
  for (int i = 0; i < type.field_count(); ++i) fields.push_back(type.field(i));
  std::vector<std::string> names;
  names.reserve(fields.size());
  for (const FieldDescriptor* field : fields) {
    names.push_back(field->is_extension()
                        ? absl::StrCat("[", field->full_name(), "]")
                        : std::string(field->name()));
  }
  std::ranges::sort(names);
  return names.empty() ? "none" : absl::StrJoin(names, ", ");
}

absl::StatusOr<const FieldDescriptor*> PluginIn(const Message& slot) {
  const std::vector<const FieldDescriptor*> fields = PresentFields(slot);
  if (fields.size() == 1) return fields.front();
  return absl::InvalidArgumentError(absl::StrCat(
      "a ", slot.GetDescriptor()->name(), " takes exactly one plugin, not ",
      fields.size(), ". Valid names: ", ValidNames(*slot.GetDescriptor())));
}

void SelectPlugin(std::string_view key, Message& slot) {
  const FieldDescriptor* plugin =
      slot.GetReflection()->FindKnownExtensionByName(key);
  CHECK(plugin != nullptr) << key << " is not linked";
  Resolve(MutableChild(slot, {plugin}));
}

void Resolve(Message& message) {
  const Descriptor& type = *message.GetDescriptor();
  for (int i = 0; i < type.field_count(); ++i) {
    const FieldDescriptor* field = type.field(i);
    if (field->is_repeated() || field->options().GetExtension(partial) ||
        message.GetReflection()->HasField(message, field)) {
      continue;
    }
    if (field->has_default_value()) {
      SetText(Text(message, {field}), field, message);
    } else if (field->options().HasExtension(default_plugin)) {
      SelectPlugin(field->options().GetExtension(default_plugin),
                   MutableChild(message, {field}));
    } else if (field->message_type() && !IsSlot(*field->message_type())) {
      MutableChild(message, {field});
    }
  }
  for (const FieldDescriptor* field : PresentFields(message)) {
    if (!field->message_type() || field->options().GetExtension(partial)) {
      continue;
    }
    for (const int index : Indices(message, field)) {
      Resolve(MutableChild(message, {field, index}));
    }
  }
}

void StripDefaults(Message& message) {
  for (const FieldDescriptor* field : PresentFields(message)) {
    // In a change, a default value may replace another.
    if (field->options().GetExtension(partial)) continue;
    for (const int index : Indices(message, field)) {
      if (field->message_type()) {
        StripDefaults(MutableChild(message, {field, index}));
      }
    }
    if (!field->is_repeated() && !field->is_extension() &&
        IsDefault(message, field)) {
      message.GetReflection()->ClearField(&message, field);
    }
  }
}

void Override(const Message& change, Message& message) {
  const auto& reflection = *message.GetReflection();
  const std::vector<const FieldDescriptor*> fields = PresentFields(change);
  if (IsSlot(*message.GetDescriptor()) && fields != PresentFields(message)) {
    message.Clear();
  }
  for (const FieldDescriptor* field : fields) {
    const Descriptor* type = field->message_type();
    const bool named = type && type->FindFieldByName("name");
    if (field->is_repeated() && !named) reflection.ClearField(&message, field);
    for (const int index : Indices(change, field)) {
      if (!type) {
        SetText(Text(change, {field, index}), field, message);
        continue;
      }
      const Message& entry = Child(change, {field, index});
      Override(entry, index < 0 ? MutableChild(message, {field})
                      : named   ? Namesake(entry, field, message)
                                : *reflection.AddMessage(&message, field));
    }
  }
}

absl::Status Validate(const Message& message, FieldPath& where) {
  const Descriptor& type = *message.GetDescriptor();
  if (IsSlot(type)) {
    ABSL_RETURN_IF_ERROR(PluginIn(message).status());
  }
  const std::vector<const FieldDescriptor*> fields = PresentFields(message);
  for (int i = 0; i < type.field_count(); ++i) {
    const FieldDescriptor* field = type.field(i);
    if (field->options().GetExtension(required) &&
        !std::ranges::contains(fields, field)) {
      return absl::InvalidArgumentError(absl::StrCat(
          type.name(), " needs the field \"", field->name(), "\""));
    }
  }
  for (const FieldDescriptor* field : fields) {
    if (field->options().GetExtension(partial)) continue;
    for (const int index : Indices(message, field)) {
      const PathStep step = {field, index};
      where.push_back(step);
      ABSL_RETURN_IF_ERROR(field->message_type()
                               ? Validate(Child(message, step), where)
                               : CheckLimits(message, step));
      where.pop_back();
    }
  }
  return absl::OkStatus();
}

absl::Status Validate(const google::protobuf::Message& message) {
  FieldPath unused;
  return Validate(message, unused);
}

}  // namespace np
