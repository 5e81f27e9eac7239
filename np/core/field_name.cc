#include "np/core/field_name.h"

#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "google/protobuf/io/tokenizer.h"
#include "google/protobuf/text_format.h"
#include "np/core/options.h"

namespace np {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using Words = std::vector<std::string>;

// The places of numbers, by their paths of fields.
using Matches = std::map<std::string, std::vector<FieldPath>>;

bool IsNumber(const FieldDescriptor& field) {
  return !field.is_repeated() &&
         field.cpp_type() <= FieldDescriptor::CPPTYPE_FLOAT;
}

std::string Dotted(const FieldPath& path) {
  return absl::StrJoin(path, ".", [](std::string* out, PathStep step) {
    out->append(step.field->name());
  });
}

// `wanted` holds the words that have not yet been passed on the way here.
// Without any, every number matches.
void Find(const Message& message, const Words& wanted, FieldPath& path,
          Matches& matches) {
  const auto& reflection = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  if (IsSlot(*message.GetDescriptor())) reflection.ListFields(message, &fields);
  for (int i = 0; i < message.GetDescriptor()->field_count(); ++i) {
    fields.push_back(message.GetDescriptor()->field(i));
  }
  for (const FieldDescriptor* field : fields) {
    if (IsNumber(*field) &&
        (wanted.empty() || wanted == Words{std::string(field->name())})) {
      FieldPath found = path;
      found.push_back({field});
      matches[Dotted(found)].push_back(found);
    }
    if (field->message_type() == nullptr) continue;
    for (const int index : Indices(message, field)) {
      const Message& child = Child(message, {field, index});
      Words rest = wanted;
      for (const std::string& word :
           {std::string(field->name()), NameOf(child)}) {
        if (rest.size() > 1 && rest.front() == word) rest.erase(rest.begin());
      }
      path.push_back({field, index});
      Find(child, rest, path, matches);
      path.pop_back();
    }
  }
}

std::string NumberNames(const Message& message) {
  Matches all;
  FieldPath root;
  Find(message, {}, root, all);
  std::set<std::string_view> names;
  for (const auto& [dotted, paths] : all) {
    names.insert(paths[0].back().field->name());
  }
  return absl::StrJoin(names, ", ");
}

}  // namespace

absl::Status SetNumber(std::string_view name, std::string_view value,
                       Message& message) {
  Matches matches;
  FieldPath root;
  Find(message, absl::StrSplit(name, '.'), root, matches);
  if (matches.empty()) {
    return absl::NotFoundError(
        absl::StrCat("the config has no number \"", name,
                     "\". Valid names: ", NumberNames(message)));
  }
  const auto match =
      matches.size() == 1 ? matches.begin() : matches.find(std::string(name));
  if (match == matches.end()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "\"", name, "\" could be any of ",
        absl::StrJoin(matches, ", ", [](std::string* out, const auto& entry) {
          out->append(entry.first);
        })));
  }
  for (FieldPath& path : match->second) {
    const FieldDescriptor* field = path.back().field;
    path.pop_back();
    Message* owner = &message;
    for (const PathStep step : path) owner = &MutableChild(*owner, step);
    struct : google::protobuf::io::ErrorCollector {
      void RecordError(int /*line*/, int /*column*/,
                       std::string_view /*message*/) override {}
    } quiet;
    google::protobuf::TextFormat::Parser parser;
    parser.RecordErrorsTo(&quiet);
    if (!parser.ParseFieldValueFromString(value, field, owner)) {
      return absl::InvalidArgumentError(
          absl::StrCat(name, " is of the type ", field->type_name(),
                       ", and cannot be ", value));
    }
  }
  return absl::OkStatus();
}

}  // namespace np
