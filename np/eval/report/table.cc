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

std::string FormatScore(double score) {
  if (std::isnan(score)) return "nan";  // Never "-nan".
  // A diverged model must not stretch the table.
  return std::abs(score) < 1e6 ? absl::StrFormat("%.3f", score)
                               : absl::StrFormat("%.3e", score);
}

// Counts UTF-8 characters, not bytes.
size_t Width(std::string_view text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; });
}

}  // namespace

std::vector<TableColumn> Tabulate(const std::vector<Result>& results) {
  TableColumn name = {false, {"name"}};
  TableColumn score = {true, {"log-likelihood"}};
  TableColumn interval = {true, {"95% interval"}};
  TableColumn no_context = {true, {"no context"}};
  TableColumn tasks = {true, {"tasks"}};
  TableColumn training = {true, {"training tasks"}};
  TableColumn seconds = {true, {"seconds"}};
  TableColumn method = {false, {"method"}};
  bool any_without_context = false;
  for (const Result& result : results) {
    const Summary summary = Summarize(result);
    const auto& by_size = summary.log_likelihood_by_context_size;
    any_without_context |= by_size.contains(0);
    name.cells.push_back(result.name);
    score.cells.push_back(FormatScore(summary.log_likelihood));
    interval.cells.push_back(summary.ci95 && std::isfinite(*summary.ci95)
                                 ? "± " + FormatScore(*summary.ci95)
                                 : kMissing);
    no_context.cells.push_back(by_size.contains(0) ? FormatScore(by_size.at(0))
                                                   : kMissing);
    tasks.cells.push_back(absl::StrCat(summary.tasks));
    training.cells.push_back(absl::StrCat(result.training_tasks));
    seconds.cells.push_back(absl::StrFormat("%.1f", result.seconds));
    method.cells.push_back(result.method);
  }
  std::vector<TableColumn> columns = {name, score, interval};
  if (any_without_context) columns.push_back(no_context);
  columns.insert(columns.end(), {tasks, training, seconds, method});
  return columns;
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
