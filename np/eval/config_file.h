#ifndef NP_EVAL_CONFIG_FILE_H_
#define NP_EVAL_CONFIG_FILE_H_

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "google/protobuf/text_format.h"
#include "np/core/options.h"
#include "np/eval/config.pb.h"

namespace np {

// A config whose names and limits have been checked, and which remembers where
// each of its parts was written.
class ConfigFile {
 public:
  // `change` is a text proto that overrides the file, as in options.h.
  static absl::StatusOr<ConfigFile> Read(const std::filesystem::path& path,
                                         std::string_view change = "");
  static absl::StatusOr<ConfigFile> Parse(std::string name,
                                          std::string_view text,
                                          std::string_view change = "");

  const Config& config() const { return config_; }
  void set_seed(uint64_t seed) { config_.set_seed(seed); }

  // Starts a fault's message with the file and line of the part at `where`.
  absl::Status Locate(const absl::Status& fault, const FieldPath& where) const;

 private:
  std::string name_;
  bool overridden_ = false;
  Config config_;
  std::unique_ptr<google::protobuf::TextFormat::ParseInfoTree> lines_;
};

}  // namespace np

#endif  // NP_EVAL_CONFIG_FILE_H_
