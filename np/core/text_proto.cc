#include "np/core/text_proto.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "google/protobuf/io/tokenizer.h"
#include "np/core/options.h"

namespace np {
namespace {

constexpr int kMaxNesting = 32;

// Protobuf's message for an unknown field or plugin quotes the type that lacks
// it. This lists what that type has.
std::string NameHint(std::string_view message) {
  for (const std::string_view quoted : absl::StrSplit(message, '"')) {
    const auto* type = google::protobuf::DescriptorPool::generated_pool()
                           ->FindMessageTypeByName(quoted);
    if (type != nullptr) {
      return absl::StrCat(" Valid names: ", ValidNames(*type));
    }
  }
  return "";
}

class FirstError : public google::protobuf::io::ErrorCollector {
 public:
  void RecordError(int line, int /*column*/,
                   std::string_view message) override {
    if (text_.empty()) {
      text_ = absl::StrCat(line + 1, ": ", message, NameHint(message));
    }
  }

  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

}  // namespace

absl::Status ParseTextProto(
    std::string_view text, google::protobuf::Message& message,
    google::protobuf::TextFormat::ParseInfoTree* lines) {
  FirstError error;
  google::protobuf::TextFormat::Parser parser;
  parser.RecordErrorsTo(&error);
  parser.WriteLocationsTo(lines);
  parser.SetRecursionLimit(kMaxNesting);
  return parser.ParseFromString(text, &message)
             ? absl::OkStatus()
             : absl::InvalidArgumentError(error.text());
}

}  // namespace np
