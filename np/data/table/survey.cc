#include "np/data/table/survey.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "np/io/numbers.h"
#include "np/io/times.h"

namespace np {
namespace {

constexpr size_t kMaxLevels = 64;
// A site needs so many training rows if it is named, or else tasks. Only so
// many sites are told apart.
constexpr int kMinVisits = 8;
constexpr size_t kMaxSites = 8192;
// So many rows tell an output's step.
constexpr size_t kStepRows = 1'000'000;

// A covariate is a category if no cell is a number. So a typing error among
// numbers is still refused.
absl::Status SurveyCovariate(const Table& table, const TableData& options,
                             size_t column, TableSurvey::Column& found) {
  ABSL_ASSIGN_OR_RETURN(const Cells cells, table.Text(column));
  std::set<std::string> levels;
  bool numeric = false;
  for (int64_t row = 0; row < table.rows; ++row) {
    if (IsMissingCell(cells[row], options)) {
      found.set_gaps(true);
    } else if (ParseFinite(cells[row])) {
      numeric = true;
    } else if (!numeric &&
               levels.insert(absl::AsciiStrToLower(cells[row])).second &&
               levels.size() > kMaxLevels) {
      return table.CellError(
          row, column,
          absl::StrCat("a covariate has at most ", kMaxLevels,
                       " categories; make this one the site"));
    }
  }
  if (numeric) return absl::OkStatus();
  for (const std::string_view level : levels) found.add_level(level);
  return absl::OkStatus();
}

// The range leaves out numbers that may mark missing values.
void Summarize(const std::vector<double>& values, std::span<const int32_t> rows,
               TableSurvey::Column& found) {
  double count = 0;
  double mean = 0;
  double squares = 0;
  double min = INFINITY;
  double max = -INFINITY;
  for (const int32_t row : rows) {
    const double value = values[row];
    if (std::isnan(value)) continue;
    const double change = value - mean;
    mean += change / ++count;
    squares += change * (value - mean);
    if ((value >= min && value <= max) || MayMarkMissing(value)) continue;
    min = std::min(min, value);
    max = std::max(max, value);
  }
  found.set_min(min <= max ? min : mean);
  found.set_max(min <= max ? max : mean);
  found.set_mean(mean);
  found.set_deviation(std::sqrt(squares / std::max(count, 1.0)));
}

double Quantile(std::vector<double> values, double probability) {
  if (values.empty()) return 0;
  const auto place =
      values.begin() + std::lround(probability * (values.size() - 1));
  std::ranges::nth_element(values, place);
  return *place;
}

// The usual distance from a value to the nearest other one. Where each task has
// its own zero, only the distances within tasks show the step.
double FindStep(const std::vector<double>& values,
                std::span<const int32_t> rows, const Keys& tasks) {
  std::vector<std::pair<int32_t, double>> by_task;
  std::vector<double> all;
  for (const int32_t row : rows) {
    if (std::isnan(values[row])) continue;
    by_task.emplace_back(tasks.of_row[row], values[row]);
    all.push_back(values[row]);
    if (all.size() == kStepRows) break;
  }
  std::ranges::sort(all);
  std::vector<double> nearest;
  for (auto first = all.begin(), end = first; first != all.end(); first = end) {
    end = std::upper_bound(first, all.end(), *first);
    const double below = first == all.begin() ? INFINITY : *first - first[-1];
    const double above = end == all.end() ? INFINITY : *end - *first;
    // A value that never recurs is no sign of rounding.
    nearest.insert(nearest.end(), end - first,
                   end - first > 1 ? std::min(below, above) : 0);
  }

  std::ranges::sort(by_task);
  std::vector<double> gaps;
  size_t ties = 0;
  for (size_t i = 1; i < by_task.size(); ++i) {
    if (by_task[i].first != by_task[i - 1].first) continue;
    const double gap = by_task[i].second - by_task[i - 1].second;
    gap > 0 ? gaps.push_back(gap) : void(++ties);
  }
  return std::max(Quantile(std::move(nearest), 0.5),
                  20 * ties > gaps.size() ? Quantile(gaps, 0.01) : 0);
}

// The most visited, if they are named, or have most of the rows.
void FindSites(const Records& records, std::span<const int32_t> rows,
               bool named, TableSurvey& survey) {
  struct Visits {
    int rows = 0;
    int tasks = 0;
    int32_t last_task = -1;
  };
  absl::flat_hash_map<uint64_t, Visits> visits;
  for (const int32_t row : rows) {
    // Most rows are then alone in their place.
    if (!named && visits.size() > 16 * kMaxSites) return;
    Visits& own = visits[records.sites[row]];
    ++own.rows;
    const int32_t task = records.tasks.of_row[row];
    own.tasks += std::exchange(own.last_task, task) != task;
  }
  std::vector<std::pair<int, uint64_t>> sites;
  for (const auto& [site, own] : visits) {
    if ((named ? own.rows : own.tasks) >= kMinVisits) {
      sites.emplace_back(-own.rows, site);
    }
  }
  std::ranges::sort(sites);
  sites.resize(std::min(sites.size(), kMaxSites));
  size_t covered = 0;
  for (const auto& [count, site] : sites) covered += -count;
  if (!named && 2 * covered < rows.size()) return;
  for (const auto& [count, site] : sites) survey.add_site(site);
}

template <typename T>
uint64_t HashOf(const std::vector<T>& values) {
  return Fingerprint({reinterpret_cast<const char*>(values.data()),
                      values.size() * sizeof(T)});
}

}  // namespace

absl::StatusOr<TableSurvey> SurveyKinds(const Table& table,
                                        const TableData& options) {
  TableSurvey survey;
  for (const std::string& name : options.input()) {
    ABSL_ASSIGN_OR_RETURN(const size_t column, table.FindColumn(name));
    ABSL_ASSIGN_OR_RETURN(const Cells cells, table.Text(column));
    survey.add_input()->set_time(HoldsTimes(cells));
  }
  for (const std::string& name : options.covariate()) {
    ABSL_ASSIGN_OR_RETURN(const size_t column, table.FindColumn(name));
    ABSL_RETURN_IF_ERROR(
        SurveyCovariate(table, options, column, *survey.add_covariate()));
  }
  return survey;
}

absl::Status SurveyValues(const Table& table, const Records& records,
                          const std::vector<Part>& parts, TableData& options) {
  std::vector<int32_t> rows;
  for (int32_t row = 0; row < records.rows(); ++row) {
    if (parts[row] == kTraining && records.HasValue(row, records.y.size())) {
      rows.push_back(row);
    }
  }
  TableSurvey& survey = *options.mutable_survey();
  for (int i = 0; i < options.input_size(); ++i) {
    Summarize(records.x[i], rows, *survey.mutable_input(i));
  }
  for (int i = 0; i < options.covariate_size(); ++i) {
    Summarize(records.covariates[i], rows, *survey.mutable_covariate(i));
  }
  const std::vector<std::string> names = ChannelNames(options);
  for (int c = 0; c < std::ssize(names); ++c) {
    TableSurvey::Column& channel = *survey.add_channel();
    Summarize(records.y[c], rows, channel);
    if (c >= options.output_size()) continue;
    if (channel.deviation() == 0) {
      return table.Error(absl::StrCat("the output ", Quoted(names[c]),
                                      " is constant or missing in all training "
                                      "rows, so there is nothing to learn"));
    }
    channel.set_step(FindStep(records.y[c], rows, records.tasks));
  }
  FindSites(records, rows, options.has_site(), survey);

  std::vector<uint64_t> hashes = {HashOf(records.tasks.of_row),
                                  HashOf(records.sites), HashOf(parts)};
  for (const auto* columns : {&records.x, &records.y, &records.covariates}) {
    for (const auto& column : *columns) hashes.push_back(HashOf(column));
  }
  survey.set_fingerprint(HashOf(hashes));
  return CheckMarks(table, options, records);
}

}  // namespace np
