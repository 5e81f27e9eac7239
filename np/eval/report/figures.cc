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

}  // namespace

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
  std::vector<Setting> shared =
      results.empty() ? std::vector<Setting>() : results[0].settings;
  std::erase_if(shared, [&](const Setting& setting) {
    return std::ranges::any_of(results, [&](const Result& result) {
      return !std::ranges::contains(result.settings, setting);
    });
  });
  figure.title = absl::StrCat("Score against context size",
                              shared.empty() ? "" : ": ", JoinName("", shared));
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

}  // namespace np
