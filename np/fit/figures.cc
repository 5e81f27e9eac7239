#include "np/fit/figures.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <span>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "np/fit/marginals.h"
#include "np/io/times.h"

namespace np {
namespace {

constexpr int kSeries = 4;
constexpr int kSamples = 3;
constexpr int kMaxPanels = 8;
constexpr int64_t kMaxPoints = 4096;

constexpr Style kContext = {
    .color = kBlack, .marker = Marker::kCircle, .marker_radius = 1.8};
constexpr Style kTruth = {
    .color = kVermilion, .marker = Marker::kDiamond, .marker_radius = 2.8};
constexpr Style kMean = {.color = kBlue, .line = Line::kSolid};
constexpr Style kSample = {
    .color = kGreen, .line = Line::kSolid, .line_width = 0.5};
constexpr uint32_t kBand = 0xCFE6F5;
// Viridis, from low to high.
constexpr std::array<uint32_t, 8> kShades = {0x440154, 0x46327E, 0x365C8D,
                                             0x277F8E, 0x1FA187, 0x4AC16D,
                                             0xA0DA39, 0xFDE725};

// Tasks of different names that have many targets and much context.
std::vector<size_t> ChooseExamples(const TestSet& test, size_t count) {
  std::multimap<int64_t, size_t, std::greater<>> by_size;
  for (size_t i = 0; i < test.tasks.size(); ++i) {
    const auto& [context, targets] = test.tasks[i];
    if (context.size() + targets.size() > kMaxPoints) continue;
    by_size.emplace(context.size() * targets.size(), i);
  }
  std::vector<size_t> chosen;
  std::set<std::string> names;
  for (const auto& [size, i] : by_size) {
    if (chosen.size() < count && names.insert(test.names[i]).second) {
      chosen.push_back(i);
    }
  }
  return chosen;
}

// One output of a task: its context and then its targets.
struct Example {
  Example(const FittedModel& fitted, const TestSet& test, size_t index) {
    const TaskData& task = test.tasks[index];
    const int dims = test.shape.input_dims;
    output = task.targets.channel.front();
    const at::Tensor drawn =
        fitted.Sample({&task, 1}, kSamples, {&test.streams[index], 1});
    for (const PointList* list : {&task.context, &task.targets}) {
      known = points.size();
      for (int64_t i = 0; i < list->size(); ++i) {
        if (list->channel[i] != output) continue;
        points.x.insert(points.x.end(), &list->x[i * dims],
                        &list->x[i * dims] + dims);
        points.channel.push_back(output);
        points.y.push_back(list->y[i]);
        for (int s = 0; s < kSamples; ++s) {
          samples[s].push_back(
              list == &task.context ? list->y[i] : drawn[s][i].item<double>());
        }
      }
    }
    const TaskData everywhere = {task.context, points};
    const at::Tensor read = ReadMarginals(
        fitted.model(), {&everywhere, 1}, dims,
        [](const Distribution& prediction, const at::Tensor& /*y*/) {
          return std::vector{prediction.Mean(), prediction.Quantile(0.025),
                             prediction.Quantile(0.975)};
        });
    mean = ToVector(read[0]);
    lower = ToVector(read[1]);
    upper = ToVector(read[2]);
    for (int64_t i = 0; i < points.size(); ++i) {
      first_input.push_back(points.x[i * dims]);
      if (dims > 1) second_input.push_back(points.x[i * dims + 1]);
    }
  }

  int output = 0;
  int64_t known = 0;
  PointList points;
  std::vector<double> first_input, second_input, mean, lower, upper;
  std::array<std::vector<double>, kSamples> samples;
};

Curve Sorted(const std::vector<double>& x, const std::vector<double>& y,
             size_t first, size_t end) {
  std::multimap<double, double> points;
  for (size_t i = first; i < end; ++i) points.emplace(x[i], y[i]);
  Curve curve;
  for (const auto& [place, value] : points) {
    curve.x.push_back(place);
    curve.y.push_back(value);
  }
  return curve;
}

Panel SeriesPanel(const TableData& columns, Example example) {
  Panel panel = {absl::StrCat(columns.output(example.output), " against ",
                              columns.input(0))};
  std::vector<double>& x = example.first_input;
  Plot& plot = panel.plot;
  if (columns.survey().input(0).time()) {
    const double start = std::floor(std::ranges::min(x));
    for (double& days : x) days -= start;
    absl::StrAppend(&panel.title, ", from ", FormatDays(start));
    plot.x.label = "days";
  }
  const auto all = [&x](const std::vector<double>& y) {
    return Sorted(x, y, 0, x.size());
  };
  plot.band = {all(x).x, all(example.lower).y, all(example.upper).y, kBand};
  plot.y.Include(example.lower);
  plot.y.Include(example.upper);
  for (const auto& sample : example.samples) plot.Add({all(sample), kSample});
  plot.Add({all(example.mean), kMean});
  plot.Add({Sorted(x, example.points.y, 0, example.known), kContext});
  plot.Add({Sorted(x, example.points.y, example.known, x.size()), kTruth});
  return panel;
}

Figure MapFigure(const TableData& columns, Example example) {
  // Each shade starts at a quantile of the true values.
  std::vector<double> truth = example.points.y;
  std::ranges::sort(truth);
  std::vector<double> starts;
  for (size_t i = 0; i < kShades.size(); ++i) {
    const double start = truth[i * truth.size() / kShades.size()];
    if (starts.empty() || start > starts.back()) starts.push_back(start);
  }
  Figure figure = {absl::StrCat("Example: ", columns.output(example.output),
                                " over ", columns.input(0), " and ",
                                columns.input(1))};
  for (size_t i = 0; i < starts.size(); ++i) {
    figure.legend.push_back(
        {absl::StrFormat("from %.4g", starts[i]),
         {.color = kShades[i * (kShades.size() - 1) /
                           std::max<size_t>(1, starts.size() - 1)],
          .marker = Marker::kCircle,
          .marker_radius = 5}});
  }
  const auto add = [&](std::string title, std::span<const double> values) {
    Plot plot;
    plot.x.Include(example.first_input);
    plot.y.Include(example.second_input);
    for (const LegendEntry& shade : figure.legend) plot.Add({{}, shade.style});
    for (size_t i = 0; i < values.size(); ++i) {
      const auto above =
          std::upper_bound(starts.begin() + 1, starts.end(), values[i]);
      Curve& curve = plot.series[above - starts.begin() - 1].curve;
      curve.x.push_back(example.first_input[i]);
      curve.y.push_back(example.second_input[i]);
    }
    figure.panels.push_back({std::move(title), std::move(plot)});
  };
  std::copy_n(example.points.y.begin(), example.known, example.mean.begin());
  add("Context", std::span(example.points.y).first(example.known));
  add("With the true targets", example.points.y);
  add("With their means", example.mean);
  add("With a joint sample", example.samples[0]);
  figure.caption = "One test task, under the model that was kept.";
  return figure;
}

}  // namespace

Figure ExampleFigure(const FittedModel& fitted, const TestSet& test) {
  const std::vector<size_t> chosen = ChooseExamples(test, kSeries);
  if (fitted.columns().input_size() > 1 && !chosen.empty()) {
    return MapFigure(fitted.columns(), {fitted, test, chosen.front()});
  }
  Figure figure = {
      .title = "Examples",
      .legend = {{"context", kContext},
                 {"true target", kTruth},
                 {"mean", kMean},
                 {"95% interval",
                  {.color = kBand, .line = Line::kSolid, .line_width = 8}},
                 {"joint sample", kSample}},
      .caption = absl::StrCat("Test tasks of up to ", kMaxPoints,
                              " points, under the model that was kept.")};
  for (const size_t index : chosen) {
    figure.panels.push_back(
        SeriesPanel(fitted.columns(), {fitted, test, index}));
  }
  return figure;
}

Figure CalibrationFigure(const std::vector<Result>& results) {
  Figure figure = {
      .title = "Calibration",
      .caption =
          "The share of test targets below each of their predicted "
          "quantiles. A calibrated model follows the diagonal."};
  for (const Accuracy& accuracy : results.front().accuracy) {
    if (figure.panels.size() == kMaxPanels) break;
    Plot plot = {.x = {.label = "quantile"}, .y = {.label = "share below it"}};
    plot.Add({{{0, 1}, {0, 1}},
              {.color = kBlack, .line = Line::kDashed, .line_width = 0.7}});
    figure.panels.push_back({accuracy.output, std::move(plot)});
  }
  for (size_t i = 0; i < results.size(); ++i) {
    const Style style = {ResultStyle(i).color, Line::kSolid};
    figure.legend.push_back({results[i].name, style});
    for (size_t c = 0; c < figure.panels.size(); ++c) {
      figure.panels[c].plot.Add({results[i].accuracy[c].calibration, style});
    }
  }
  return figure;
}

Figure LearningFigure(const std::vector<Result>& results) {
  Figure figure = {
      .title = "Learning curves",
      .caption =
          "The log-density of single targets in the validation part. Each "
          "model keeps its best weights. Values more than 1 below the "
          "best are not drawn."};
  double best = -INFINITY;
  for (const Result& result : results) {
    best = std::max(best, std::ranges::max(result.learning.y));
  }
  Plot plot = {.x = {.label = "training tasks"}, .y = {.label = "log-density"}};
  for (size_t i = 0; i < results.size(); ++i) {
    Curve curve = results[i].learning;
    std::ranges::replace_if(
        curve.y, [best](double y) { return y < best - 1; }, NAN);
    plot.Add({std::move(curve), ResultStyle(i)});
    figure.legend.push_back({results[i].name, ResultStyle(i)});
  }
  figure.panels.push_back({"Validation", std::move(plot)});
  return figure;
}

}  // namespace np
