#include "np/eval/plugin_list.h"

#include <algorithm>
#include <map>
#include <set>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "google/protobuf/compiler/parser.h"
#include "google/protobuf/descriptor.pb.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "google/protobuf/text_format.h"
#include "np/core/options.h"
#include "np/core/options.pb.h"
#include "np/core/proto_sources.h"
#include "np/eval/config.pb.h"

namespace np {
namespace {

namespace pb = google::protobuf;

// A declaration's place in its file, as protobuf's parser gives it.
using Path = std::vector<int>;

Path PathOf(const pb::Descriptor& type) {
  const pb::Descriptor* outer = type.containing_type();
  Path path = outer ? PathOf(*outer) : Path();
  path.push_back(outer ? int{pb::DescriptorProto::kNestedTypeFieldNumber}
                       : int{pb::FileDescriptorProto::kMessageTypeFieldNumber});
  path.push_back(type.index());
  return path;
}

Path PathOf(const pb::FieldDescriptor& field) {
  Path path = PathOf(*field.containing_type());
  path.insert(path.end(),
              {pb::DescriptorProto::kFieldFieldNumber, field.index()});
  return path;
}

std::map<Path, std::string> CommentsIn(std::string_view source) {
  pb::io::ArrayInputStream stream(source.data(), source.size());
  pb::io::Tokenizer tokenizer(&stream, nullptr);
  pb::FileDescriptorProto file;
  pb::compiler::Parser().Parse(&tokenizer, &file);
  std::map<Path, std::string> comments;
  for (const auto& location : file.source_code_info().location()) {
    comments[{location.path().begin(), location.path().end()}] +=
        location.leading_comments();
  }
  return comments;
}

// What a field may hold, such as "repeated, 1 to 12".
std::vector<std::string> Notes(const pb::FieldDescriptor& field) {
  const pb::FieldOptions& options = field.options();
  std::vector<std::string> notes;
  if (options.GetExtension(required)) notes.emplace_back("required");
  if (field.is_repeated()) notes.emplace_back("repeated");
  if (options.HasExtension(limits)) {
    const Limits& range = options.GetExtension(limits);
    notes.push_back(absl::StrFormat("%g to %g", range.min(), range.max()));
  }
  const pb::EnumDescriptor* choices = field.enum_type();
  for (int i = 0; choices != nullptr && i < choices->value_count(); ++i) {
    notes.emplace_back(choices->value(i)->name());
  }
  return notes;
}

class Reference {
 public:
  void Heading(std::string_view title) {
    absl::StrAppend(&text_, text_.empty() ? "" : "\n", "######## ", title,
                    "\n");
  }

  // A message's fields stand once, where it is first met.
  void Message(std::string_view label, const pb::Descriptor& type,
               const std::vector<std::string>& notes = {}) {
    if (!described_.insert(&type).second) {
      return Line(absl::StrCat(label, " {}"), notes,
                  absl::StrCat(type.name(), " as above"));
    }
    Comment(type);
    Line(absl::StrCat(label, " {"), notes, std::string(type.name()));
    indent_ += "  ";
    for (int i = 0; i < type.field_count(); ++i) Field(*type.field(i));
    indent_.resize(indent_.size() - 2);
    Line("}");
  }

  void Line(std::string_view line, std::vector<std::string> notes = {},
            const std::string& last_note = "") {
    if (!last_note.empty()) notes.push_back(last_note);
    absl::StrAppend(&text_, indent_, line, notes.empty() ? "" : "  # ",
                    absl::StrJoin(notes, ", "), "\n");
  }

  const std::string& text() const { return text_; }

 private:
  void Field(const pb::FieldDescriptor& field) {
    Comment(field);
    const pb::Descriptor* type = field.message_type();
    if (type != nullptr && IsSlot(*type)) {
      const std::string_view usual =
          field.options().GetExtension(default_plugin);
      Line(absl::StrCat(
               field.name(),
               usual.empty() ? " {}" : absl::StrCat(" { [", usual, "] {} }")),
           Notes(field), absl::StrCat("any ", type->name()));
    } else if (type != nullptr) {
      Message(field.name(), *type, Notes(field));
    } else {
      std::string value = "[]";
      if (!field.is_repeated()) {
        pb::TextFormat::PrintFieldValueToString(
            *pb::MessageFactory::generated_factory()->GetPrototype(
                field.containing_type()),
            &field, -1, &value);
      }
      Line(absl::StrCat(field.name(), ": ", value), Notes(field));
    }
  }

  void Comment(const auto& declaration) {
    const std::string_view file = declaration.file()->name();
    if (!comments_.contains(file)) {
      comments_[file] = CommentsIn(ProtoSources()[file]);
    }
    std::vector<std::string_view> lines =
        absl::StrSplit(comments_[file][PathOf(declaration)], '\n');
    lines.pop_back();
    for (const std::string_view line : lines) Line(absl::StrCat("#", line));
  }

  std::string text_;
  std::string indent_;
  std::set<const pb::Descriptor*> described_;
  std::map<std::string_view, std::map<Path, std::string>> comments_;
};

}  // namespace

std::string ListPlugins() {
  const pb::FileDescriptor& kinds = *ModelConfig::descriptor()->file();
  Reference reference;
  for (int i = 0; i < kinds.message_type_count(); ++i) {
    const pb::Descriptor* kind = kinds.message_type(i);
    reference.Heading(kind->name());
    std::vector<const pb::FieldDescriptor*> plugins;
    kinds.pool()->FindAllExtensions(kind, &plugins);
    std::ranges::sort(plugins, {}, &pb::FieldDescriptor::number);
    for (const auto* plugin : plugins) {
      reference.Line("");
      reference.Message(absl::StrCat("[", plugin->full_name(), "]"),
                        *plugin->message_type());
    }
  }
  reference.Heading("The fields of a config file");
  reference.Line("");
  reference.Message("config", *Config::descriptor());
  return reference.text();
}

}  // namespace np
