#ifndef NP_EVAL_CONFIG_FILE_H_
#define NP_EVAL_CONFIG_FILE_H_

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "google/protobuf/text_format.h"
#include "np/core/options.h"
#include "np/eval/config.pb.h"

namespace np {

// One text as it was written, with the line of each part.
struct ConfigText {
  static absl::StatusOr<ConfigText> Parse(std::string name, std::string text);
  static absl::StatusOr<ConfigText> Read(const std::filesystem::path& path);

  std::string name;
  std::string text;
  Config config;
  std::unique_ptr<google::protobuf::TextFormat::ParseInfoTree> lines;
};

// `name` in `folder`, or else in `shipped` if it is there.
std::filesystem::path FindConfig(const std::filesystem::path& name,
                                 const std::filesystem::path& folder,
                                 const std::filesystem::path& shipped);

// A config with its bases and its override merged in. It remembers where each
// part was written. Unless it has sweeps, its names and limits are checked.
class ConfigFile {
 public:
  // `change` is a text proto that overrides the file, as in options.h. Bases
  // are also looked up in `shipped`.
  static absl::StatusOr<ConfigFile> Read(
      const std::filesystem::path& path, std::string_view change = "",
      const std::filesystem::path& shipped = "");
  static absl::StatusOr<ConfigFile> Parse(std::string name,
                                          std::string_view text,
                                          std::string_view change = "");

  const Config& config() const { return config_; }
  void set_seed(uint64_t seed) { config_.set_seed(seed); }

  // This file as a sweep has changed it. Faults mention `settings`.
  absl::StatusOr<ConfigFile> Varied(Config config,
                                    std::string_view settings) const;

  // Starts a fault's message with the file and line of the part at `where`.
  absl::Status Locate(const absl::Status& fault, const FieldPath& where) const;
  // The same for an entry of one of the config's own lists.
  absl::Status Locate(const absl::Status& fault, std::string_view list,
                      int index) const {
    return Locate(fault,
                  {{Config::descriptor()->FindFieldByName(list), index}});
  }

 private:
  static absl::StatusOr<ConfigFile> Merge(ConfigText top,
                                          std::string_view change,
                                          const std::filesystem::path& shipped);

  absl::Status Check() const;

  Config config_;
  // Each overrides those before it.
  std::vector<std::shared_ptr<const ConfigText>> texts_;
  // What else than the files has changed the config.
  std::vector<std::string> changes_;
};

}  // namespace np

#endif  // NP_EVAL_CONFIG_FILE_H_
