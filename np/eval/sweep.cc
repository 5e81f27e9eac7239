#include "np/eval/sweep.h"

#include <set>
#include <string_view>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "np/core/field_name.h"
#include "np/core/options.h"

namespace np {
namespace {

// Each run holds its models in memory.
constexpr int64_t kMaxRuns = 512;

absl::Status CheckRuns(int64_t runs) {
  if (runs <= kMaxRuns) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "the sweeps and seeds make more than ", kMaxRuns, " combinations"));
}

std::string ValueText(double value) { return absl::StrFormat("%.15g", value); }

Setting SettingOf(const Sweep& sweep, int index) {
  if (sweep.field().empty()) return {.text = sweep.variant(index).name()};
  const std::string& axis = sweep.has_label() ? sweep.label() : sweep.field(0);
  return {.text = absl::StrCat(axis, "=", ValueText(sweep.value(index))),
          .axis = axis,
          .value = sweep.value(index)};
}

absl::Status CheckSweep(const Sweep& sweep, std::set<std::string>& labels) {
  if (sweep.field().empty() != sweep.value().empty() ||
      sweep.field().empty() == sweep.variant().empty()) {
    return absl::InvalidArgumentError(
        "a sweep needs either fields and values, or variants");
  }
  for (const Sweep::Variant& variant : sweep.variant()) {
    const Config& change = variant.change();
    if (change.has_base() || change.has_title() || !change.sweep().empty() ||
        !change.only().empty() || !change.expected().empty()) {
      return absl::InvalidArgumentError(absl::StrCat(
          "the variant \"", variant.name(),
          "\" cannot change base, title, only, sweep or expected"));
    }
  }
  if (const std::string label = SettingOf(sweep, 0).axis;
      !label.empty() && !labels.insert(label).second) {
    return absl::InvalidArgumentError(
        absl::StrCat("two sweeps have the label \"", label, "\""));
  }
  std::set<std::string> seen;
  for (int i = 0; i < CountSettings(sweep); ++i) {
    if (const std::string text = SettingOf(sweep, i).text;
        !seen.insert(text).second) {
      return absl::InvalidArgumentError(
          absl::StrCat("the sweep has \"", text, "\" twice"));
    }
  }
  return absl::OkStatus();
}

absl::Status Apply(const Sweep& sweep, int index, Config& config) {
  if (sweep.field().empty()) Override(sweep.variant(index).change(), config);
  for (const std::string& field : sweep.field()) {
    ABSL_RETURN_IF_ERROR(
        SetNumber(field, ValueText(sweep.value(index)), config));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<Variation>> ExpandSweeps(const ConfigFile& file) {
  const auto& sweeps = file.config().sweep();
  if (sweeps.empty()) return std::vector<Variation>{{.file = file}};
  std::set<std::string> labels;
  int64_t count = 1;
  for (int i = 0; i < sweeps.size(); ++i) {
    FieldPath where = {{Config::descriptor()->FindFieldByName("sweep"), i}};
    absl::Status fault = Validate(sweeps[i], where);
    fault.Update(CheckSweep(sweeps[i], labels));
    count *= CountSettings(sweeps[i]);
    fault.Update(CheckRuns(count));
    ABSL_RETURN_IF_ERROR(file.Locate(fault, where));
  }

  std::vector<Variation> variations;
  int64_t runs = 0;
  for (int64_t combination = 0; combination < count; ++combination) {
    Config config = file.config();
    config.clear_sweep();
    std::vector<Setting> settings;
    int64_t stride = count;
    for (int i = 0; i < sweeps.size(); ++i) {
      stride /= CountSettings(sweeps[i]);
      const int index = combination / stride % CountSettings(sweeps[i]);
      settings.push_back(SettingOf(sweeps[i], index));
      ABSL_RETURN_IF_ERROR(
          file.Locate(Apply(sweeps[i], index, config), "sweep", i));
    }
    ABSL_ASSIGN_OR_RETURN(
        ConfigFile varied,
        file.Varied(std::move(config), JoinName("", settings)));
    runs += varied.config().seeds();
    ABSL_RETURN_IF_ERROR(file.Locate(CheckRuns(runs), "sweep", 0));
    variations.push_back({std::move(settings), std::move(varied)});
  }
  return variations;
}

}  // namespace np
