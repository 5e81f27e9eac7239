#include "np/eval/plugin_list.h"

#include <algorithm>
#include <memory>
#include <vector>

#include "absl/strings/str_cat.h"
#include "np/core/options.h"
#include "np/core/plugins.pb.h"

namespace np {

std::string ListPlugins() {
  const google::protobuf::FileDescriptor& kinds =
      *ModelConfig::descriptor()->file();
  std::string list;
  for (int i = 0; i < kinds.message_type_count(); ++i) {
    const google::protobuf::Descriptor* kind = kinds.message_type(i);
    absl::StrAppend(&list, i > 0 ? "\n" : "", "# ", kind->name(), "\n");
    std::vector<const google::protobuf::FieldDescriptor*> plugins;
    kinds.pool()->FindAllExtensions(kind, &plugins);
    for (const auto* plugin : plugins) {
      const std::unique_ptr<google::protobuf::Message> slot(
          google::protobuf::MessageFactory::generated_factory()
              ->GetPrototype(kind)
              ->New());
      SelectPlugin(plugin->full_name(), *slot);
      absl::StrAppend(&list, ToText(*slot));
    }
  }
  return list;
}

}  // namespace np
