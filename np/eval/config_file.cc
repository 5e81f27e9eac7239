#include "np/eval/config_file.h"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "np/core/file.h"
#include "np/core/text_proto.h"

namespace np {
namespace {

using google::protobuf::TextFormat;

constexpr size_t kMaxConfigBytes = 1 << 20;
constexpr size_t kMaxBases = 16;
constexpr char kOverride[] = "--override";

// How far a text follows a path of the merged config, and its line there.
struct Trace {
  size_t steps = 0;
  int line = 0;
};

Trace Follow(const ConfigText& text, const Config& config,
             const FieldPath& where) {
  Trace trace;
  const google::protobuf::Message* merged = &config;
  const google::protobuf::Message* own = &text.config;
  const TextFormat::ParseInfoTree* lines = text.lines.get();
  for (PathStep step : where) {
    const bool nested = step.field->message_type() != nullptr;
    if (nested) merged = &Child(*merged, step);
    if (step.index >= 0) {
      // A named entry may stand elsewhere in this text's own list.
      std::vector<int> indices = Indices(*own, step.field);
      std::erase_if(indices, [&](int index) {
        return nested &&
               NameOf(Child(*own, {step.field, index})) != NameOf(*merged);
      });
      if (indices.empty()) break;
      if (!std::ranges::contains(indices, step.index)) step.index = indices[0];
    }
    const auto location = step.index < 0
                              ? lines->GetFieldLocation(step.field)
                              : lines->GetFieldLocation(step.field, step.index);
    if (!location.ok()) break;
    trace = {trace.steps + 1, location->full.start.line};
    lines = lines->GetTreeForNested(step.field, step.index);
    if (lines == nullptr) break;
    own = &Child(*own, step);
  }
  return trace;
}

// Merging would silently make one entry of two with the same name.
absl::Status CheckNames(const google::protobuf::Message& message,
                        FieldPath& where) {
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  for (const auto* field : fields) {
    if (field->message_type() == nullptr) continue;
    std::set<std::string> names;
    for (const int index : Indices(message, field)) {
      where.push_back({field, index});
      const google::protobuf::Message& entry = Child(message, where.back());
      if (const std::string name = NameOf(entry);
          !name.empty() && !names.insert(name).second) {
        return absl::InvalidArgumentError(
            absl::StrCat("the name \"", name, "\" is used twice"));
      }
      ABSL_RETURN_IF_ERROR(CheckNames(entry, where));
      where.pop_back();
    }
  }
  return absl::OkStatus();
}

// As Override(), except that an inherited `only` hides no result of the change.
void Inherit(const Config& change, Config& config) {
  for (const Experiment& experiment : change.experiment()) {
    for (const ResultConfig& result : experiment.result()) {
      if (!config.only().empty()) config.add_only(result.name());
    }
  }
  Override(change, config);
}

}  // namespace

absl::StatusOr<ConfigText> ConfigText::Parse(std::string name,
                                             std::string text) {
  ConfigText parsed = {.name = std::move(name),
                       .text = std::move(text),
                       .lines = std::make_unique<TextFormat::ParseInfoTree>()};
  // Protobuf ends a comment only at a line feed.
  if (!parsed.text.contains('\n')) {
    std::ranges::replace(parsed.text, '\r', '\n');
  }
  ABSL_RETURN_IF_ERROR(
      ParseTextProto(absl::StripPrefix(parsed.text, kByteOrderMark),
                     parsed.config, parsed.lines.get()))
          .SetPrepend()
      << parsed.name << ":";
  FieldPath where;
  const absl::Status fault = CheckNames(parsed.config, where);
  if (fault.ok()) return parsed;
  return absl::InvalidArgumentError(absl::StrCat(
      parsed.name, ":", Follow(parsed, parsed.config, where).line + 1, ": ",
      fault.message()));
}

absl::StatusOr<ConfigText> ConfigText::Read(const std::filesystem::path& path) {
  ABSL_ASSIGN_OR_RETURN(std::string text, ReadFile(path, kMaxConfigBytes));
  return Parse(path.string(), std::move(text));
}

std::filesystem::path FindConfig(const std::filesystem::path& name,
                                 const std::filesystem::path& folder,
                                 const std::filesystem::path& shipped) {
  std::error_code missing;
  return !exists(folder / name, missing) && exists(shipped / name, missing)
             ? shipped / name
             : folder / name;
}

absl::StatusOr<ConfigFile> ConfigFile::Read(
    const std::filesystem::path& path, std::string_view change,
    const std::filesystem::path& shipped) {
  ABSL_ASSIGN_OR_RETURN(ConfigText text, ConfigText::Read(path));
  return Merge(std::move(text), change, shipped);
}

absl::StatusOr<ConfigFile> ConfigFile::Parse(std::string name,
                                             std::string_view text,
                                             std::string_view change) {
  ABSL_ASSIGN_OR_RETURN(ConfigText parsed,
                        ConfigText::Parse(std::move(name), std::string(text)));
  return Merge(std::move(parsed), change, "");
}

absl::StatusOr<ConfigFile> ConfigFile::Merge(
    ConfigText top, std::string_view change,
    const std::filesystem::path& shipped) {
  ConfigFile file;
  file.texts_ = {std::make_shared<ConfigText>(std::move(top))};
  while (file.texts_.front()->config.has_base()) {
    const ConfigText& text = *file.texts_.front();
    if (file.texts_.size() > kMaxBases) {
      return absl::InvalidArgumentError(absl::StrCat(
          file.texts_.back()->name,
          ": its bases form a circle, or number more than ", kMaxBases));
    }
    ABSL_ASSIGN_OR_RETURN(
        ConfigText base,
        ConfigText::Read(FindConfig(
            text.config.base(), std::filesystem::path(text.name).parent_path(),
            shipped)),
        _ << "it is the base of " << text.name);
    file.texts_.insert(file.texts_.begin(),
                       std::make_shared<ConfigText>(std::move(base)));
  }
  file.config_ = file.texts_.front()->config;
  for (size_t i = 1; i < file.texts_.size(); ++i) {
    file.config_.clear_expected();
    Inherit(file.texts_[i]->config, file.config_);
  }
  file.config_.clear_base();
  if (!change.empty()) {
    ABSL_ASSIGN_OR_RETURN(ConfigText text,
                          ConfigText::Parse(kOverride, std::string(change)));
    if (text.config.has_base()) {
      return absl::InvalidArgumentError("--override cannot change the base");
    }
    Inherit(text.config, file.config_);
    file.texts_.push_back(std::make_shared<ConfigText>(std::move(text)));
    file.changes_.emplace_back(kOverride);
  }
  if (file.config_.sweep().empty()) {
    ABSL_RETURN_IF_ERROR(file.Check());
  }
  return file;
}

absl::StatusOr<ConfigFile> ConfigFile::Varied(Config config,
                                              std::string_view settings) const {
  ConfigFile varied = *this;
  varied.config_ = std::move(config);
  varied.changes_.emplace_back(settings);
  ABSL_RETURN_IF_ERROR(varied.Check());
  return varied;
}

absl::Status ConfigFile::Locate(const absl::Status& fault,
                                const FieldPath& where) const {
  if (fault.ok()) return fault;
  Trace deepest;
  std::string_view name;
  for (const auto& text : texts_) {
    const Trace trace = Follow(*text, config_, where);
    // The override is blamed only for what it speaks of.
    if (trace.steps >=
        std::max<size_t>(deepest.steps, text->name == kOverride)) {
      deepest = trace;
      name = text->name;
    }
  }
  std::vector<std::string> changes = changes_;
  std::erase(changes, name);
  return {
      fault.code(),
      absl::StrCat(name, ":", deepest.line + 1, changes.empty() ? "" : " with ",
                   absl::StrJoin(changes, " and "), ": ", fault.message())};
}

absl::Status ConfigFile::Check() const {
  FieldPath where;
  const absl::Status fault = Validate(config_, where);
  return Locate(fault, where);
}

}  // namespace np
