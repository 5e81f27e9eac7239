#include "np/eval/report/figures.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "np/eval/report/plot.h"
#include "np/eval/report/results.h"
#include "np/eval/report/summary.h"

namespace np {
namespace {

// Okabe and Ito's palette, which colour-blind readers can tell apart.
constexpr uint32_t kBlue = 0x0072B2, kVermilion = 0xD55E00, kGreen = 0x009E73,
                   kPurple = 0xCC79A7, kOrange = 0xE69F00, kSky = 0x56B4E9,
                   kBlack = 0x000000;

// Once the colours run out, the line and the marker change.
Style ResultStyle(size_t index) {
  constexpr std::array kColors = {kBlue,   kVermilion, kGreen, kPurple,
                                  kOrange, kSky,       kBlack};
  constexpr std::array kMarkers = {Marker::kCircle, Marker::kTriangle,
                                   Marker::kDiamond};
  const size_t round = index / kColors.size();
  return {.color = kColors[index % kColors.size()],
          .line = round % 2 == 0 ? Line::kSolid : Line::kDashed,
          .marker = kMarkers[round % kMarkers.size()],
          .marker_radius = round == 0 ? 2.2 : 3.4};
}

Curve ToCurve(const std::map<int64_t, double>& by_context_size) {
  Curve curve;
  for (const auto& [size, value] : by_context_size) {
    curve.x.push_back(static_cast<double>(size));
    curve.y.push_back(value);
  }
  return curve;
}

// A diverged model would flatten every other curve, so the plot reaches only
// so far below the curve whose worst score is best.
double LowestScoreShown(const std::vector<Summary>& summaries) {
  constexpr double kDepth = 15;
  double best = -std::numeric_limits<double>::infinity();
  for (const Summary& summary : summaries) {
    Axis range;
    range.Include(ToCurve(summary.log_likelihood_by_context_size).y);
    if (range.min <= range.max) best = std::max(best, range.min);
  }
  return best - kDepth;
}

// Turns values below `lowest` into gaps. Returns whether there are any gaps.
bool HideBelow(double lowest, Curve& curve) {
  std::ranges::replace_if(
      curve.y, [lowest](double y) { return y < lowest; }, NAN);
  return std::ranges::any_of(curve.y,
                             [](double y) { return !std::isfinite(y); });
}

std::string LayerTitle(const ChainLayer& layer, bool first) {
  const char* note = layer.level == 0 ? " (no added noise)"
                     : first          ? " (noisiest)"
                                      : "";
  return absl::StrCat("Level ", layer.level, note);
}

}  // namespace

Figure ScoreFigure(const std::vector<Result>& results) {
  std::vector<Summary> summaries(results.size());
  std::ranges::transform(results, summaries.begin(), Summarize);
  const double lowest = LowestScoreShown(summaries);

  Plot logs;
  logs.x = {.label = "context points", .whole_numbers = true};
  Plot likelihoods = logs;
  logs.y.label = "mean of score";
  likelihoods.y.label = "mean of exp(score)";
  likelihoods.y.Include({0});

  Figure figure;
  std::vector<std::string> with_gaps;
  for (size_t i = 0; i < results.size(); ++i) {
    const Style style = ResultStyle(i);
    Curve curve = ToCurve(summaries[i].log_likelihood_by_context_size);
    if (HideBelow(lowest, curve)) with_gaps.push_back(results[i].name);
    logs.Add({std::move(curve), style});
    likelihoods.Add({ToCurve(summaries[i].likelihood_by_context_size), style});
    figure.legend.push_back({results[i].name, style});
  }
  figure.title = "Score against context size";
  figure.panels = {{"Log-likelihood", logs}, {"Likelihood", likelihoods}};
  figure.caption =
      "Each point is a mean over the test tasks with that many context points. "
      "The likelihood is the thesis's view (its figure 4.1.1): it spreads out "
      "the best results, and hides how bad the worst tasks are.";
  if (!with_gaps.empty()) {
    absl::StrAppend(&figure.caption,
                    " Scores that are not finite, or far below the rest, are "
                    "not drawn for: ",
                    absl::StrJoin(with_gaps, ", "), ".");
  }
  return figure;
}

Figure ChainFigure(const ChainPicture& chain) {
  constexpr Style kContext = {
      .color = kBlack, .marker = Marker::kCircle, .marker_radius = 4};
  constexpr Style kTruth = {
      .color = kGreen, .marker = Marker::kTriangle, .marker_radius = 3};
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
    blank.y.Include(layer.sample);
  }
  const std::vector<double>& x = chain.targets.x;
  const ChainLayer* previous = nullptr;
  for (const ChainLayer& layer : chain.layers) {
    Plot plot = blank;
    plot.band = {chain.grid, layer.lower, layer.upper, kBand.color};
    if (previous != nullptr) plot.Add({{x, previous->sample}, kSeen});
    plot.Add({{chain.grid, layer.mean}, kMean});
    plot.Add({chain.targets, kTruth});
    plot.Add({{x, layer.sample}, kSample});
    plot.Add({chain.context, kContext});
    figure.panels.push_back(
        {LayerTitle(layer, previous == nullptr), std::move(plot)});
    previous = &layer;
  }
  return figure;
}

}  // namespace np
