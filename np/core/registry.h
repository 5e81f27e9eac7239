#ifndef NP_CORE_REGISTRY_H_
#define NP_CORE_REGISTRY_H_

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "google/protobuf/descriptor.h"
#include "np/core/options.h"

// Registers a factory under the name of its options' extension:
//
//   NP_REGISTER(ModelRegistry, conv_cnp, CreateConvCnp);
//
// The factory takes the options, then the registry's arguments. It returns a
// unique_ptr, in a StatusOr if it can fail.
#define NP_REGISTER(registry, extension, ...)                    \
  [[maybe_unused]] static const bool np_registered_##extension = \
      ::np::RegisteredOrDie(                                     \
          registry::Global().Register(extension, __VA_ARGS__))

namespace np {

bool RegisteredOrDie(const absl::Status& status);

// The factories of one kind of plugin, by key. Plugins register before main()
// and the map is only read afterwards, so there is no lock and factories may
// nest.
template <typename Plugin, typename Config, typename... Args>
class Registry {
 public:
  using Created = absl::StatusOr<std::unique_ptr<Plugin>>;

  static Registry& Global() {
    static auto* const registry = new Registry;
    return *registry;
  }

  static Created Create(const Config& config, const Args&... args) {
    ABSL_ASSIGN_OR_RETURN(const auto* extension, PluginIn(config));
    const auto& factories = Global().factories_;
    const auto factory = factories.find(extension->full_name());
    if (factory == factories.end()) {
      return absl::NotFoundError(absl::StrCat(
          "[", extension->full_name(), "] has options but no NP_REGISTER"));
    }
    return factory->second(config, args...);
  }

  // Fails on a duplicate key. Two extensions with the same number, which
  // protoc only warns of, resolve to one key and so fail too.
  template <typename Extension, typename Factory>
  absl::Status Register(const Extension& extension, Factory factory) {
    const auto* type = Config::descriptor();
    const std::string key(type->file()
                              ->pool()
                              ->FindExtensionByNumber(type, extension.number())
                              ->full_name());
    const auto create = [&extension, factory](const Config& config,
                                              const Args&... args) -> Created {
      return factory(config.GetExtension(extension), args...);
    };
    if (factories_.emplace(key, create).second) return absl::OkStatus();
    return absl::AlreadyExistsError(absl::StrCat(
        "two plugins claim [", key, "], which is extension number ",
        extension.number(), " of ", type->full_name()));
  }

  std::vector<std::string> Keys() const {
    std::vector<std::string> keys;
    keys.reserve(factories_.size());
    for (const auto& [key, factory] : factories_) keys.push_back(key);
    return keys;
  }

 private:
  std::map<std::string, std::function<Created(const Config&, const Args&...)>,
           std::less<>>
      factories_;
};

// The factory of a plugin whose constructor takes the factory's arguments.
template <typename Plugin>
inline constexpr auto kConstruct =
    [](const auto&... args) { return std::make_unique<Plugin>(args...); };

}  // namespace np

#endif  // NP_CORE_REGISTRY_H_
