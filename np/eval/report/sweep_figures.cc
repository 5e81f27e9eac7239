#include "np/eval/report/sweep_figures.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "np/eval/report/plot.h"
#include "np/eval/report/summary.h"

namespace np {
namespace {

// The results that differ in one sweep alone.
struct Track {
  std::string name;
  // Score, passes and seconds.
  std::array<Curve, 3> curves;
};

std::vector<Track> Tracks(const std::vector<Result>& results,
                          const std::string& axis) {
  std::vector<Track> tracks;
  for (const Result& result : results) {
    std::vector<Setting> others = result.settings;
    const auto setting = std::ranges::find(others, axis, &Setting::axis);
    if (setting == others.end()) continue;
    const double x = setting->value;
    others.erase(setting);
    const std::string name = JoinName(result.series, others);
    auto track = std::ranges::find(tracks, name, &Track::name);
    if (track == tracks.end()) track = tracks.insert(track, {.name = name});
    const Summary summary = Summarize(result);
    const std::array y = {summary.log_likelihood, result.passes,
                          result.seconds / summary.tasks};
    for (size_t i = 0; i < y.size(); ++i) {
      Curve& curve = track->curves[i];
      const auto place = std::ranges::upper_bound(curve.x, x) - curve.x.begin();
      curve.x.insert(curve.x.begin() + place, x);
      curve.y.insert(curve.y.begin() + place, y[i]);
    }
  }
  return tracks;
}

void ChooseScale(Axis& axis) {
  axis.logarithmic = axis.min > 0 && axis.max >= 30 * axis.min;
}

Figure SweepFigure(const std::vector<Result>& results,
                   const std::string& axis) {
  Figure figure = {
      .title = absl::StrCat("Score and cost against ", axis),
      .panels = {{"Log-likelihood", {.y = {.label = "mean of score"}}},
                 {"Passes", {.y = {.label = "passes for each task"}}},
                 {"Time", {.y = {.label = "seconds for each task"}}}},
      .caption =
          "A pass is one prediction of the network for one task. "
          "Autoregression's passes are incremental, and so cheaper than full "
          "ones."};
  for (const Track& track : Tracks(results, axis)) {
    const Style style = ResultStyle(figure.legend.size());
    figure.legend.push_back({track.name, style});
    for (size_t i = 0; i < track.curves.size(); ++i) {
      figure.panels[i].plot.Add({track.curves[i], style});
    }
  }
  for (Panel& panel : figure.panels) {
    panel.plot.x.label = "value swept";
    ChooseScale(panel.plot.x);
    if (&panel != figure.panels.data()) ChooseScale(panel.plot.y);
  }
  return figure;
}

}  // namespace

std::vector<Figure> SweepFigures(const std::vector<Result>& results) {
  std::vector<std::string> axes;
  std::vector<Figure> figures;
  for (const Result& result : results) {
    for (const Setting& setting : result.settings) {
      if (setting.axis.empty() || std::ranges::contains(axes, setting.axis)) {
        continue;
      }
      axes.push_back(setting.axis);
      figures.push_back(SweepFigure(results, setting.axis));
    }
  }
  return figures;
}

}  // namespace np
