#include "np/eval/report/table.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "np/eval/report/results.h"
#include "np/eval/report/summary.h"

namespace np {
namespace {

constexpr char kMissing[] = "-";

std::string FormatInterval(const Summary& summary) {
  return summary.ci95 && std::isfinite(*summary.ci95)
             ? "± " + FormatScore(*summary.ci95)
             : kMissing;
}

std::string FormatDifference(const std::optional<Summary>& paired) {
  if (!paired) return kMissing;
  return FormatScore(paired->log_likelihood) +
         (paired->ci95 ? " " + FormatInterval(*paired) : "");
}

std::string FormatSeeds(const std::vector<double>& scores) {
  if (scores.size() < 2) return kMissing;
  const auto [lowest, highest] = std::ranges::minmax(scores);
  return absl::StrCat(FormatScore(lowest), " to ", FormatScore(highest));
}

// The first result of the same series on the same tasks, or for that one, the
// first of any series.
const Result& BaselineOf(const Result& result,
                         const std::vector<Result>& results) {
  const Result& first =
      *std::ranges::find_if(results, [&](const Result& other) {
        return other.task_set == result.task_set &&
               other.series == result.series;
      });
  return &first != &result
             ? first
             : *std::ranges::find(results, result.task_set, &Result::task_set);
}

// Counts UTF-8 characters, not bytes.
size_t Width(std::string_view text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; });
}

std::vector<TableColumn> Scores(const std::vector<Result>& results) {
  TableColumn name = {false, {"name"}};
  TableColumn score = {true, {"log-likelihood"}};
  TableColumn interval = {true, {"95% interval"}};
  TableColumn no_context = {true, {"no context"}};
  TableColumn tasks = {true, {"tasks"}};
  TableColumn training = {true, {"training tasks"}};
  TableColumn seconds = {true, {"seconds"}};
  TableColumn method = {false, {"method"}};
  TableColumn seeds = {true, {"over seeds"}};
  TableColumn difference = {true, {"paired difference"}};
  TableColumn against = {false, {"from"}};
  TableColumn kl = {true, {"KL"}};
  TableColumn passes = {true, {"passes"}};
  TableColumn validation = {true, {"validation"}};
  for (const Result& result : results) {
    validation.cells.push_back(
        result.validation ? FormatScore(*result.validation) : kMissing);
    const Summary summary = Summarize(result);
    const auto& by_size = summary.log_likelihood_by_context_size;
    const Result& baseline = BaselineOf(result, results);
    const auto paired = SummarizeDifference(result, baseline);
    difference.cells.push_back(FormatDifference(paired));
    kl.cells.push_back(FormatDifference(SummarizeKl(result, results)));
    against.cells.push_back(paired ? baseline.name : kMissing);
    seeds.cells.push_back(FormatSeeds(result.by_seed));
    passes.cells.push_back(absl::StrFormat("%.0f", result.passes));
    name.cells.push_back(result.name);
    score.cells.push_back(FormatScore(summary.log_likelihood));
    interval.cells.push_back(FormatInterval(summary));
    no_context.cells.push_back(by_size.contains(0) && !result.validation
                                   ? FormatScore(by_size.at(0))
                                   : kMissing);
    tasks.cells.push_back(absl::StrCat(summary.tasks));
    training.cells.push_back(absl::StrCat(result.training_tasks));
    seconds.cells.push_back(absl::StrFormat("%.1f", result.seconds));
    method.cells.push_back(result.method);
  }
  std::vector<TableColumn> columns = {name, score, interval};
  for (const TableColumn& column :
       {kl, seeds, no_context, difference, against, validation}) {
    if (std::ranges::count(column.cells, kMissing) < std::ssize(results)) {
      columns.push_back(column);
    }
  }
  columns.insert(columns.end(), {tasks, training, passes, seconds, method});
  return columns;
}

std::vector<TableColumn> Accuracies(const std::vector<Result>& results) {
  std::vector<TableColumn> columns = {
      {false, {"output"}}, {false, {"name"}},           {true, {"RMSE"}},
      {true, {"CRPS"}},    {true, {"in 95% interval"}}, {true, {"targets"}}};
  for (size_t c = 0; c < results.front().accuracy.size(); ++c) {
    for (const Result& result : results) {
      const Accuracy& own = result.accuracy[c];
      const std::string row[] = {own.output,
                                 result.name,
                                 absl::StrFormat("%#.4g", own.rmse),
                                 absl::StrFormat("%#.4g", own.crps),
                                 absl::StrFormat("%.1f%%", 100 * own.coverage),
                                 absl::StrCat(own.targets)};
      for (size_t i = 0; i < columns.size(); ++i) {
        columns[i].cells.push_back(row[i]);
      }
    }
  }
  return columns;
}

}  // namespace

std::string FormatScore(double score) {
  if (std::isnan(score)) return "nan";  // Never "-nan".
  // A diverged model must not stretch the table.
  return std::abs(score) < 1e6 ? absl::StrFormat("%.3f", score)
                               : absl::StrFormat("%.3e", score);
}

std::vector<std::vector<TableColumn>> Tabulate(
    const std::vector<Result>& results) {
  if (results.empty() || results.front().accuracy.empty()) {
    return {Scores(results)};
  }
  return {Scores(results), Accuracies(results)};
}

std::string AlignColumns(const std::vector<TableColumn>& columns) {
  std::vector<std::string> lines(columns.front().cells.size());
  for (const auto& [numeric, cells] : columns) {
    const size_t width = Width(std::ranges::max(cells, {}, Width));
    for (size_t row = 0; row < lines.size(); ++row) {
      const std::string padding(width - Width(cells[row]), ' ');
      lines[row] += numeric ? padding + cells[row] : cells[row] + padding;
      lines[row] += "  ";
    }
  }
  std::string text;
  for (const std::string& line : lines) {
    absl::StrAppend(&text, absl::StripTrailingAsciiWhitespace(line), "\n");
  }
  return text;
}

}  // namespace np
