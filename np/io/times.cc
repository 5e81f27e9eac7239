#include "np/io/times.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/time/time.h"
#include "np/io/numbers.h"

namespace np {
namespace {

// Between a date's parts, any punctuation counts as one space. The empty
// spelling is that of a time of day alone.
constexpr std::string_view kSpellings[] = {
    "",         "%Y %m %d", "%d %m %Y",    "%m %d %Y",    "%d %b %Y",
    "%b %d %Y", "%Y %b %d", "%a %d %b %Y", "%a %b %d %Y", "%Y %m",
    "%m %Y",    "%b %Y"};

constexpr char kExpected[] =
    " is not a date such as 2020-01-31, 31/01/2020 13:30 or Jan 31, 2020, with "
    "a year of four digits";

std::optional<absl::Time> Parse(std::string_view format,
                                std::string_view text) {
  absl::Time time;
  if (!absl::ParseTime(format, text, &time, nullptr)) return std::nullopt;
  return time;
}

double Days(absl::Time time) {
  return absl::FDivDuration(time - absl::UnixEpoch(), absl::Hours(24));
}

bool IsCompact(std::string_view date) {
  return date.size() == 8 && std::ranges::all_of(date, absl::ascii_isdigit);
}

// The time of day starts with the digits before the first colon.
std::pair<std::string_view, std::string_view> Split(std::string_view cell) {
  size_t start = cell.find(':');
  if (start == std::string_view::npos) return {cell, ""};
  while (start > 0 && absl::ascii_isdigit(cell[start - 1])) --start;
  return {absl::StripSuffix(cell.substr(0, start), "T"), cell.substr(start)};
}

std::optional<double> ParseDate(std::string_view date,
                                std::string_view spelling) {
  const std::string parts =
      IsCompact(date)
          ? absl::StrCat(date.substr(0, 4), " ", date.substr(4, 2), " ",
                         date.substr(6))
          : absl::StrJoin(absl::StrSplit(date, absl::ByAnyChar(" ,-./"),
                                         absl::SkipEmpty()),
                          " ");
  if (spelling.empty()) {
    return parts.empty() ? std::optional(0.0) : std::nullopt;
  }
  // A space in a format also matches none.
  if (std::ranges::count(parts, ' ') != std::ranges::count(spelling, ' ')) {
    return std::nullopt;
  }
  const std::optional<absl::Time> time = Parse(spelling, parts);
  if (!time) return std::nullopt;
  const int64_t year = absl::ToCivilYear(*time, absl::UTCTimeZone()).year();
  const bool likely = IsCompact(date) ? year >= 1700 && year < 2300
                                      : year >= 1000 && year < 10000;
  return likely ? std::optional(Days(*time)) : std::nullopt;
}

std::vector<std::string_view> Fitting(
    std::string_view date, std::span<const std::string_view> spellings) {
  std::vector<std::string_view> fitting;
  for (const std::string_view spelling : spellings) {
    if (ParseDate(date, spelling)) fitting.push_back(spelling);
  }
  return fitting;
}

}  // namespace

std::optional<double> ParseClock(std::string_view text) {
  if (text.empty()) return 0;
  text = absl::StripSuffix(absl::StripSuffix(text, "UTC"), "GMT");
  for (const char* format : {"%H:%M:%E*S", "%H:%M", "%H:%M:%E*S %Ez",
                             "%H:%M %Ez", "%I:%M:%E*S %p", "%I:%M %p"}) {
    if (const auto time = Parse(format, text)) return Days(*time);
  }
  return std::nullopt;
}

bool HoldsTimes(const Cells& cells) {
  std::string_view previous;
  for (int64_t row = 0; row < cells.size(); ++row) {
    const std::string_view cell = cells[row];
    if (IsMissing(cell) || cell == previous) continue;
    if (!IsCompact(cell)) {
      // A spelling that is refused later should be refused as a date.
      const auto separates = [](char c) { return c == '/' || c == '-'; };
      return previous.empty() && !ParseFinite(cell) &&
             (!Fitting(Split(cell).first, kSpellings).empty() ||
              std::ranges::count_if(cell, separates) == 2);
    }
    if (Fitting(cell, kSpellings).empty()) return false;
    previous = cell;
  }
  return !previous.empty();
}

absl::StatusOr<std::vector<double>> ParseTimes(const Table& table,
                                               size_t column) {
  ABSL_ASSIGN_OR_RETURN(const Cells cells, table.Text(column));
  std::vector<std::string_view> spellings(std::begin(kSpellings),
                                          std::end(kSpellings));
  absl::flat_hash_map<std::string_view, double> dates;
  std::vector<int64_t> first_rows;  // Of each date.
  for (int64_t row = 0; row < table.rows; ++row) {
    const std::string_view date = Split(cells[row]).first;
    if (IsMissing(cells[row]) || !dates.try_emplace(date).second) continue;
    first_rows.push_back(row);
    spellings = Fitting(date, spellings);
    if (!spellings.empty()) continue;
    return table.CellError(
        row, column,
        Fitting(date, kSpellings).empty()
            ? absl::StrCat(Quoted(cells[row]), kExpected)
            : absl::StrCat(Quoted(cells[row]),
                           " is not spelt like the dates above it, such as ",
                           Quoted(cells[first_rows.front()])));
  }
  for (const int64_t row : first_rows) {
    const std::string_view date = Split(cells[row]).first;
    const double days = dates[date] = *ParseDate(date, spellings.front());
    if (days == ParseDate(date, spellings.back())) continue;
    return absl::FailedPreconditionError(
        table
            .CellError(row, column,
                       absl::StrCat(Quoted(cells[row]),
                                    " could have the day or the month first; "
                                    "write the year first, as in 2020-01-31"))
            .message());
  }
  std::vector<double> times(table.rows, NAN);
  for (int64_t row = 0; row < table.rows; ++row) {
    if (IsMissing(cells[row])) continue;
    const auto [date, clock] = Split(cells[row]);
    const std::optional<double> hours = ParseClock(clock);
    if (!hours) {
      return table.CellError(
          row, column,
          absl::StrCat(Quoted(clock), " is not a time such as 13:30:05"));
    }
    times[row] = dates[date] + *hours;
  }
  return times;
}

std::string FormatDays(double days) {
  return absl::FormatTime(
      days == std::floor(days) ? "%E4Y-%m-%d" : "%E4Y-%m-%d %H:%M:%E*S",
      absl::FromUnixMillis(std::llround(days * 86'400'000)),
      absl::UTCTimeZone());
}

}  // namespace np
