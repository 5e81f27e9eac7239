#include "np/eval/report/noise_figures.h"

#include <cmath>
#include <numeric>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "np/eval/report/plot.h"

namespace np {
namespace {

constexpr Style kContext = {
    .color = kBlack, .marker = Marker::kCircle, .marker_radius = 4};
constexpr Style kTruth = {
    .color = kGreen, .marker = Marker::kTriangle, .marker_radius = 3};

std::string LayerTitle(const ChainLayer& layer, bool first) {
  const char* note = layer.level == 0 ? " (no added noise)"
                     : first          ? " (noisiest)"
                                      : "";
  return absl::StrCat("Level ", layer.level, note);
}

}  // namespace

Figure NoiseFigure(const std::vector<NoiseCurve>& curves) {
  const auto blank = [](const char* label) -> Plot {
    return {.x = {.label = "level", .whole_numbers = true},
            .y = {.label = label}};
  };
  Figure figure = {
      .title = "Signal and noise in each level",
      .panels = {{"Signal (solid) and noise (dashed)",
                  blank("multiplier, or standard deviation")},
                 {"Noise variance", blank("variance")}},
      .caption =
          "Each level is the clean signal times a multiplier, plus noise (the "
          "thesis's figure 3.2.1). Where the two curves cross, the noise is as "
          "large as a signal of size one."};
  for (const NoiseCurve& curve : curves) {
    std::vector<double> levels(curve.gains.size());
    std::ranges::iota(levels, 0);
    std::vector<double> deviations = curve.variances;
    for (double& value : deviations) value = std::sqrt(value);
    Style style = ResultStyle(figure.legend.size());
    style.line = Line::kSolid;
    figure.legend.push_back({curve.result_name, style});
    figure.panels[0].plot.Add({{levels, curve.gains}, style});
    figure.panels[1].plot.Add({{levels, curve.variances}, style});
    style.line = Line::kDashed;
    figure.panels[0].plot.Add({{levels, deviations}, style});
  }
  return figure;
}

Figure TaskFigure(const TaskPicture& task) {
  constexpr Style kFunction = {
      .color = 0x9AA0A6, .line = Line::kSolid, .line_width = 1};
  constexpr Style kNoisy = {
      .color = kVermilion, .marker = Marker::kCircle, .marker_radius = 2.4};
  Figure figure = {.title = absl::StrCat("A noised task of ", task.result_name),
                   .legend = {{"function", kFunction},
                              {"context", kContext},
                              {"targets", kTruth},
                              {"noisy level", kNoisy}},
                   .caption =
                       "A task with its cleanest and its noisiest level of "
                       "noise (the thesis's figures 3.2.2 to 3.2.4)."};
  Plot blank = {.x = {.label = "x"}, .y = {.label = "y"}};
  for (const Curve& level : task.levels) blank.y.Include(level.y);
  blank.Add({task.function, kFunction});
  blank.Add({task.levels.front(), kTruth});
  for (size_t level = 1; level < task.levels.size(); ++level) {
    if (level > 1 && level + 1 < task.levels.size()) continue;
    Plot plot = blank;
    plot.Add({task.levels[level], kNoisy});
    plot.Add({task.context, kContext});
    figure.panels.push_back({absl::StrCat("Level ", level), std::move(plot)});
  }
  return figure;
}

Figure ChainFigure(const ChainPicture& chain) {
  constexpr Style kMean = {.color = kBlue, .line = Line::kSolid};
  constexpr Style kBand = {
      .color = 0xCCE3F0, .line = Line::kSolid, .line_width = 9};
  constexpr Style kSample = {
      .color = kVermilion, .marker = Marker::kCircle, .marker_radius = 2};
  constexpr Style kSeen = {
      .color = 0x9AA0A6, .marker = Marker::kDiamond, .marker_radius = 2.4};

  Figure figure;
  figure.title =
      absl::StrCat("Denoising chain of ", chain.result_name, " from ",
                   chain.context.x.size(), " context points");
  figure.legend = {{"context", kContext},     {"true values", kTruth},
                   {"mean", kMean},           {"95% band", kBand},
                   {"sample drawn", kSample}, {"noisier sample seen", kSeen}};
  figure.caption =
      "One test task, from the noisiest level down (the thesis's figure "
      "4.1.2). Each layer predicts from the context and the noisier samples, "
      "then draws the sample that later layers see. Only the noisiest layer is "
      "trained to predict between those samples. Bands are cut at the frame.";

  // One scale for all panels, so that the bands are seen to narrow. They do not
  // set it: at a jump a band can be many times the data's range.
  Plot blank;
  blank.x.label = "x";
  blank.y.label = "y";
  for (const ChainLayer& layer : chain.layers) {
    blank.y.Include(layer.mean);
    blank.y.Include(layer.sample.y);
  }
  const ChainLayer* previous = nullptr;
  for (const ChainLayer& layer : chain.layers) {
    Plot plot = blank;
    plot.band = {chain.grid, layer.lower, layer.upper, kBand.color};
    if (previous != nullptr) plot.Add({previous->sample, kSeen});
    plot.Add({{chain.grid, layer.mean}, kMean});
    plot.Add({chain.targets, kTruth});
    plot.Add({layer.sample, kSample});
    plot.Add({chain.context, kContext});
    figure.panels.push_back(
        {LayerTitle(layer, previous == nullptr), std::move(plot)});
    previous = &layer;
  }
  return figure;
}

}  // namespace np
