#include "np/data/table/split.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "absl/status/status_macros.h"
#include "np/core/random.h"
#include "np/io/numbers.h"
#include "np/io/times.h"

namespace np {
namespace {

// With fewer tasks, whole ones cannot be spared.
constexpr int64_t kMinTasks = 10;
constexpr int64_t kMinPieces = 8;
constexpr int64_t kMinPieceRows = 8;

// Where validation and testing start among `count` things.
std::pair<int64_t, int64_t> Boundaries(const TableData& options,
                                       int64_t count) {
  const auto some = [count](double share) {
    return std::max<int64_t>(1, std::lround(share * count));
  };
  const int64_t test =
      count - (options.has_test_tasks() ? 0 : some(options.test_share()));
  return {std::max<int64_t>(0, test - some(options.validation_share())), test};
}

// For each group, whether it has an output. A footer does not.
std::vector<bool> Measured(const Keys& groups, const Records& records,
                           const TableData& options) {
  std::vector<bool> measured(groups.names.size());
  for (int64_t row = 0; row < records.rows(); ++row) {
    if (records.HasValue(row, options.output_size())) {
      measured[groups.of_row[row]] = true;
    }
  }
  return measured;
}

std::vector<Part> ByGroup(const Keys& groups, const std::vector<bool>& measured,
                          const TableData& options) {
  std::vector<int32_t> order;
  for (int32_t group = 0; group < std::ssize(measured); ++group) {
    if (measured[group]) order.push_back(group);
  }
  Shuffle(order, Random(options.split_seed()).Fork("split"));
  const auto [validation, test] = Boundaries(options, std::ssize(order));
  std::vector<Part> of_group(measured.size(), kTraining);
  for (int64_t i = validation; i < std::ssize(order); ++i) {
    of_group[order[i]] = i < test ? kValidation : kTest;
  }
  std::vector<Part> parts;
  parts.reserve(groups.of_row.size());
  for (const int32_t group : groups.of_row) parts.push_back(of_group[group]);
  return parts;
}

// Rows of one time stay together.
std::vector<Part> ByTime(const std::vector<double>& times,
                         const Records& records, const TableData& options) {
  std::vector<double> sorted;
  for (int64_t row = 0; row < records.rows(); ++row) {
    if (records.HasValue(row, options.output_size())) {
      sorted.push_back(times[row]);
    }
  }
  std::ranges::sort(sorted);
  const auto [validation, test] = Boundaries(options, std::ssize(sorted));
  sorted.push_back(INFINITY);
  const double test_time = sorted[std::max<int64_t>(test, 0)];
  // Each part gets a time of its own, if there are three.
  const auto before = std::ranges::lower_bound(sorted, test_time);
  const double validation_time = before == sorted.begin()
                                     ? test_time
                                     : std::min(sorted[validation], before[-1]);
  std::vector<Part> parts;
  parts.reserve(times.size());
  for (const double time : times) {
    parts.push_back(time < validation_time ? kTraining
                    : time < test_time     ? kValidation
                                           : kTest);
  }
  return parts;
}

absl::StatusOr<std::vector<double>> ParseOrder(const Table& table,
                                               const std::string& name,
                                               const Records& records) {
  ABSL_ASSIGN_OR_RETURN(const size_t column, table.FindColumn(name));
  ABSL_ASSIGN_OR_RETURN(const Cells cells, table.Text(column));
  std::vector<std::vector<double>> times(1);
  if (HoldsTimes(cells)) {
    ABSL_ASSIGN_OR_RETURN(times[0], ParseTimes(table, column));
  } else {
    ABSL_ASSIGN_OR_RETURN(times, ParseNumbers(table, {column}));
  }
  for (int64_t row = 0; row < table.rows; ++row) {
    if (std::isnan(times[0][row]) && records.HasValue(row, records.y.size())) {
      return table.CellError(row, column, "empty; expected a time");
    }
  }
  return std::move(times[0]);
}

// Halves the rows along their widest input, again and again, as a k-d tree.
void SortInSpace(std::span<int32_t> rows, const Records& records,
                 const TableSurvey& survey) {
  if (rows.size() <= 32) return;
  int axis = 0;
  double widest = 0;
  for (int d = 0; d < survey.input_size(); ++d) {
    const auto value = [&](int32_t row) { return records.x[d][row]; };
    const auto [low, high] = std::ranges::minmax(rows, {}, value);
    const double width =
        (value(high) - value(low)) / survey.input(d).deviation();
    if (width > widest) std::tie(widest, axis) = std::pair(width, d);
  }
  const size_t half = rows.size() / 2;
  std::ranges::nth_element(rows, rows.begin() + half, {}, [&](int32_t row) {
    return std::pair(records.x[axis][row], row);
  });
  SortInSpace(rows.first(half), records, survey);
  SortInSpace(rows.subspan(half), records, survey);
}

}  // namespace

absl::StatusOr<std::vector<Part>> AssignParts(const Table& table,
                                              const TableData& options,
                                              const Records& records) {
  if (options.has_split_time()) {
    ABSL_ASSIGN_OR_RETURN(const std::vector<double> times,
                          ParseOrder(table, options.split_time(), records));
    return ByTime(times, records, options);
  }
  if (options.has_split_by()) {
    ABSL_ASSIGN_OR_RETURN(const Keys groups,
                          Keys::Read(table, {&options.split_by(), 1}));
    return ByGroup(groups, Measured(groups, records, options), options);
  }
  const std::vector<bool> measured = Measured(records.tasks, records, options);
  return std::ranges::count(measured, true) >= kMinTasks
             ? ByGroup(records.tasks, measured, options)
             : ByTime(records.x[0], records, options);
}

Windows::Windows(const Records& records, const std::vector<Part>& parts,
                 const TableData& options) {
  const auto run_of = [&](int32_t row) {
    return std::pair(records.tasks.of_row[row], parts[row]);
  };
  for (int32_t row = 0; row < records.rows(); ++row) {
    if (records.HasValue(row, records.y.size())) rows_.push_back(row);
  }
  std::ranges::stable_sort(rows_, {}, run_of);
  Run run;
  while (run.end < std::ssize(rows_)) {
    run.first = run.end;
    const auto [task, part] = run_of(rows_[run.first]);
    if (records.tasks.of_row[rows_[run.task]] != task) run.task = run.first;
    while (run.end < std::ssize(rows_) &&
           run_of(rows_[run.end]) == std::pair(task, part)) {
      ++run.end;
    }
    const std::span own =
        std::span(rows_).subspan(run.first, run.end - run.first);
    if (options.input_size() > 1) {
      SortInSpace(own, records, options.survey());
    } else {
      std::ranges::stable_sort(own, {},
                               [&](int32_t row) { return records.x[0][row]; });
    }
    runs_[part].push_back(run);
    for (int64_t i = run.first; i < run.end; ++i) {
      if (records.HasValue(rows_[i], options.output_size())) {
        scored_[part].push_back(i);
      }
    }
  }
}

int64_t Windows::Longest(Part part) const {
  int64_t longest = 0;
  for (const Run& run : runs_[part]) {
    longest = std::max(longest, run.end - run.first);
  }
  return longest;
}

Window Windows::Around(const Run& run, int64_t first, int64_t end,
                       int64_t length) const {
  const int64_t stop = std::min(run.end, end + (length - (end - first)) / 2);
  const int64_t start = std::max(run.task, stop - length);
  return {std::span(rows_).subspan(start, stop - start), first - start,
          end - start};
}

Window Windows::Draw(Part part, int64_t length, Random random) const {
  const int64_t chosen = scored_[part][random.Integer(0, Count(part) - 1)];
  const Run& run =
      *std::ranges::upper_bound(runs_[part], chosen, {}, &Run::end);
  const int64_t first = std::max(
      run.first,
      std::min(chosen - random.Integer(0, length - 1), run.end - length));
  return Around(run, first, std::min(run.end, first + length), length);
}

std::vector<Window> Windows::Pieces(Part part, int64_t length) const {
  const int64_t most =
      std::ssize(runs_[part]) >= kMinPieces / 2
          ? length
          : std::min(length, std::max(Count(part) / kMinPieces, kMinPieceRows));
  std::vector<Window> pieces;
  for (const Run& run : runs_[part]) {
    const int64_t size = run.end - run.first;
    const int64_t count = (size - 1) / most + 1;
    for (int64_t i = 0; i < count; ++i) {
      const int64_t first = run.first + size * i / count;
      const int64_t end = run.first + size * (i + 1) / count;
      const auto scored = std::ranges::lower_bound(scored_[part], first);
      if (scored == scored_[part].end() || *scored >= end) continue;
      pieces.push_back(Around(run, first, end, length));
    }
  }
  return pieces;
}

}  // namespace np
