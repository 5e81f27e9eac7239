#include "np/fit/plan.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "glog/logging.h"
#include "google/protobuf/text_format.h"
#include "np/fit/fitted_model.h"
#include "np/models/scaled.pb.h"

namespace np {
namespace {

constexpr int kBatch = 16;
constexpr int kTargets = 48;
// A task has at most so many rows, and so many values.
constexpr int64_t kMaxWindow = 512;
constexpr int64_t kMaxValues = 2048;
// A network sees each value as a target about so often, at most.
constexpr int64_t kEpochs = 200;
// From so many training rows on, SOAP helps a U-Net. On fewer, it only overfits
// sooner. It does not help the networks that correct a GP.
constexpr int64_t kRowsForSoap = 5000;

double Median(std::vector<double> values, double otherwise) {
  if (values.empty()) return otherwise;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

// How the training tasks lie along each input.
struct Geometry {
  // The usual distance between neighbours.
  std::vector<double> spacing;
  // The widest that a window usually is, in those units.
  double span = 1;
};

Geometry Measure(const SplitTable& split, int64_t length) {
  constexpr int kWindows = 64;
  constexpr int kProbes = 16;
  const auto& x = split.records.x;
  const int dims = split.options.input_size();
  std::vector<Window> windows;
  windows.reserve(kWindows);
  for (int i = 0; i < kWindows; ++i) {
    windows.push_back(split.windows.Draw(kTraining, length, Random(i)));
  }
  // Inputs are compared in units of their usual width.
  std::vector<double> widths;
  for (int d = 0; d < dims; ++d) {
    std::vector<double> own;
    for (const Window& window : windows) {
      const auto [low, high] = std::ranges::minmax(
          window.rows, {}, [&](int32_t row) { return x[d][row]; });
      if (x[d][high] > x[d][low]) own.push_back(x[d][high] - x[d][low]);
    }
    const double deviation = split.options.survey().input(d).deviation();
    widths.push_back(Median(std::move(own), deviation > 0 ? deviation : 1));
  }
  std::vector<double> gaps;
  for (const Window& window : windows) {
    const std::span<const int32_t> rows = window.rows;
    for (int probe = 0; probe < kProbes; ++probe) {
      const int32_t from = rows[probe * rows.size() / kProbes];
      double nearest = INFINITY;
      for (const int32_t row : rows) {
        double squares = 0;
        for (int d = 0; d < dims; ++d) {
          squares += std::pow((x[d][row] - x[d][from]) / widths[d], 2);
        }
        if (squares > 0) nearest = std::min(nearest, squares);
      }
      if (std::isfinite(nearest)) gaps.push_back(std::sqrt(nearest));
    }
  }
  // Tight clusters must not set the scale for all.
  const double gap = std::max(Median(std::move(gaps), 0.25),
                              0.5 * std::pow(length, -1.0 / dims));
  for (double& width : widths) width *= gap;
  return {std::move(widths), 1 / gap};
}

Scaled Units(const TableData& table, const Geometry& geometry) {
  Scaled units;
  for (int d = 0; d < table.input_size(); ++d) {
    Scaled::Unit& unit = *units.add_input();
    unit.set_offset(table.survey().input(d).mean());
    unit.set_scale(geometry.spacing[d]);
  }
  for (const TableSurvey::Column& channel : table.survey().channel()) {
    // Bounds and spikes must stay where their head has them.
    const TableData::Values values = units.channel_size() < table.output_size()
                                         ? table.values()
                                         : TableData::REAL;
    Scaled::Unit& unit = *units.add_channel();
    if (values == TableData::REAL) unit.set_offset(channel.mean());
    if (values == TableData::PERCENT) unit.set_scale(100);
    if (values <= TableData::AMOUNT && channel.deviation() > 0) {
      unit.set_scale(values == TableData::REAL
                         ? channel.deviation()
                         : std::hypot(channel.mean(), channel.deviation()));
    }
  }
  return units;
}

std::string Head(const TableData& table, std::string_view for_reals) {
  return absl::StrCat("head { [np.",
                      table.values() == TableData::REAL     ? for_reals
                      : table.values() == TableData::AMOUNT ? "bernoulli_gamma"
                      : table.values() == TableData::BINARY ? "bernoulli"
                                                            : "spikes_beta",
                      "] {} }");
}

std::string LocalGp(const TableData& table, const Geometry& geometry,
                    std::string_view options) {
  std::vector<double> extents;
  extents.reserve(table.input_size());
  for (int d = 0; d < table.input_size(); ++d) {
    extents.push_back(std::max(
        1.0, table.survey().input(d).deviation() / geometry.spacing[d]));
  }
  const int channels = table.survey().channel_size();
  return absl::StrFormat("[np.local_gp] { neighbours: %d extent: [%s] %s }",
                         std::min(126, 22 + 8 * channels - 8 * (channels > 5)),
                         absl::StrJoin(extents, ", "), options);
}

// The lattice has about two cells between neighbours, and the U-Net's coarsest
// layer has a few across a task.
std::string ConvNetwork(const TableData& table, const Geometry& geometry) {
  const bool line = table.input_size() == 1;
  const double density = std::min(2.0, (line ? 1024 : 48) / geometry.span);
  const int levels = std::clamp<int>(
      std::ceil(std::log2(density * geometry.span / (line ? 4 : 6))), 2, 8);
  return absl::StrFormat(
      "[np.cnp] { encoder { [np.readout] { width: 32 layers: 2 encoder { "
      "[np.convolution] { points_per_unit: %g levels: %d channels: 32 kernel: "
      "%d } } } } %s }",
      density, levels, line ? 5 : 3, Head(table, "gaussian_mixture"));
}

void Merge(const std::string& text, google::protobuf::Message& message) {
  CHECK(google::protobuf::TextFormat::MergeFromString(text, &message)) << text;
}

}  // namespace

Config Plan(Config config, const SplitTable& split) {
  TableData columns = split.options;
  columns.clear_simulator();
  *config.mutable_data()->MutableExtension(table) = columns;
  const int64_t rows = std::min({split.windows.Longest(kTraining), kMaxWindow,
                                 kMaxValues / columns.survey().channel_size()});
  // A table's windows are as long as a context and its targets together.
  const int context = std::max<int64_t>(0, rows - kTargets);
  Merge(
      absl::StrFormat(
          "sizes { min_context: %1$d max_context: %1$d targets: %2$d } "
          "training { batch_size: %3$d learning_rate: 0.003 warm_up_steps: 20 "
          "validations: 24 validation_tasks: 384 averaging: 0.1 patience: 6 "
          "objective { [np.maximum_likelihood] {} } }",
          context, kTargets, kBatch),
      config);

  config.set_test_tasks(1);  // A table has its own number.

  const Geometry geometry = Measure(split, rows);
  const auto add = [&](std::string_view name, const std::string& model,
                       int64_t steps, std::string_view training = "") {
    Experiment& experiment = *config.add_experiment();
    Merge(absl::StrFormat(
              "name: '%1$s' model { [np.scaled] { base { %2$s } } } "
              "training { tasks: %3$d %4$s } training_sizes { "
              "max_context: %5$d } "
              "result { name: '%1$s' deployment { %6$s } }",
              name, model, steps * kBatch, training, context,
              name == "constant"
                  ? "[np.direct] {}"
                  : absl::StrCat("[np.autoregressive] { growth: ", kBlockGrowth,
                                 " }")),
          experiment);
    experiment.mutable_model()->MutableExtension(scaled)->MergeFrom(
        Units(columns, geometry));
    return &experiment;
  };
  const int64_t targets = std::clamp<int64_t>(rows / 8, 2, kTargets / 2);
  const int64_t steps =
      std::max<int64_t>(600, kEpochs * split.windows.Count(kTraining) *
                                 columns.output_size() / (kBatch * targets));
  const std::string gaussian = Head(columns, "diagonal");
  const std::string network =
      absl::StrCat("scales: 3 width: 32 waves: ",
                   columns.input_size() == 1 && rows >= 24 ? 2 : 0, " ",
                   Head(columns, "gaussian_mixture"));

  add("constant", absl::StrCat("[np.trivial] { ", gaussian, " }"), 200,
      "learning_rate: 0.1 validations: 4");
  add("gp", LocalGp(columns, geometry, gaussian), 600,
      "learning_rate: 0.01 validations: 6");
  add("network", LocalGp(columns, geometry, network), steps);
  if (!columns.survey().site().empty()) {
    add("site_network",
        LocalGp(columns, geometry, network + " site_effects: true"), steps);
  }
  if (columns.input_size() <= 2) {
    add("conv_network", ConvNetwork(columns, geometry), 4 * steps,
        split.windows.Count(kTraining) < kRowsForSoap ? ""
                                                      : "soap_interval: 20");
  }
  if (split.options.has_simulator()) {
    // A simulator never runs out, so only the time ends its schedule.
    Experiment& simulated =
        *add("simulated_network",
             columns.input_size() <= 2 ? ConvNetwork(columns, geometry)
                                       : LocalGp(columns, geometry, network),
             1'000'000, "patience: 0");
    *simulated.mutable_training_data()
         ->MutableExtension(table)
         ->mutable_simulator() = split.options.simulator();
  }
  return config;
}

}  // namespace np
