#include <memory>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "np/core/data_set.h"
#include "np/core/options.h"
#include "np/data/mixture.pb.h"

namespace np {
namespace {

class MixtureData : public DataSet {
 public:
  explicit MixtureData(std::vector<std::unique_ptr<DataSet>> parts)
      : parts_(std::move(parts)) {}

  Shape shape() const override { return parts_.front()->shape(); }

  TaskData Draw(int64_t context_size, int64_t target_size,
                Random random) const override {
    return parts_[random.Integer(0, std::ssize(parts_) - 1)]->Draw(
        context_size, target_size, random.Fork("part"));
  }

 private:
  std::vector<std::unique_ptr<DataSet>> parts_;
};

DataRegistry::Created CreatePart(DataConfig part, const Layout& change) {
  ABSL_ASSIGN_OR_RETURN(const auto* plugin, PluginIn(part));
  const auto* field = plugin->message_type()->FindFieldByName("layout");
  if (field != nullptr && field->message_type() == Layout::descriptor()) {
    Override(change, MutableChild(MutableChild(part, {plugin}), {field}));
  }
  return DataRegistry::Create(part);
}

DataRegistry::Created CreateMixture(const Mixture& options) {
  ABSL_RETURN_IF_ERROR(Validate(options.layout()));
  std::vector<std::unique_ptr<DataSet>> parts;
  for (const DataConfig& part : options.part()) {
    ABSL_ASSIGN_OR_RETURN(parts.emplace_back(),
                          CreatePart(part, options.layout()));
    if (&parts.back()->validation() != parts.back().get()) {
      return absl::InvalidArgumentError(absl::StrCat(
          "part ", parts.size(),
          " is finite data, which a mixture would test on its training rows"));
    }
    if (parts.back()->shape() != parts.front()->shape()) {
      return absl::InvalidArgumentError(
          absl::StrCat("part ", parts.size(),
                       " has other numbers of inputs or outputs than part 1"));
    }
  }
  return std::make_unique<MixtureData>(std::move(parts));
}

NP_REGISTER(DataRegistry, mixture, CreateMixture);

}  // namespace
}  // namespace np
