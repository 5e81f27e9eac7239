#include "np/io/keys.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "np/io/numbers.h"
#include "np/io/times.h"

namespace np {
namespace {

// A whole number that has passed through floating point, as its digits.
std::string AsWritten(std::string_view cell) {
  if (const auto number =
          cell.contains("e+") ? ParseFinite(cell) : std::nullopt) {
    return absl::StrFormat("%.17g", *number);
  }
  const std::string_view whole = absl::StripSuffix(cell, ".0");
  return std::string(std::ranges::all_of(whole, absl::ascii_isdigit) ? whole
                                                                     : cell);
}

std::string Joined(const std::string& start, std::string_view part) {
  // Escaped, so that (a|b, c) is not (a, b|c).
  return absl::StrCat(
      start, start.empty() ? "" : "|",
      absl::StrReplaceAll(part, {{"|", "\\|"}, {"\\", "\\\\"}}));
}

// Splits each group by one more column.
absl::Status Refine(const Table& table, size_t column, bool dates, Keys& keys) {
  ABSL_ASSIGN_OR_RETURN(const Cells cells, table.Text(column));
  absl::StatusOr<std::vector<double>> times;
  if (dates && HoldsTimes(cells)) times = ParseTimes(table, column);
  if (absl::IsFailedPrecondition(times.status())) keys.doubt = times.status();

  const std::vector<std::string> names = std::exchange(keys.names, {});
  const std::vector<std::string> texts = std::exchange(keys.texts, {});
  absl::flat_hash_map<std::pair<int32_t, std::string_view>, int32_t> by_text;
  absl::flat_hash_map<std::string, int32_t> by_name;
  for (int64_t row = 0; row < table.rows; ++row) {
    const std::string_view cell = cells[row];
    int32_t& group = keys.of_row[row];
    const auto [known, is_new] = by_text.try_emplace({group, cell});
    if (is_new) {
      if (cell.empty()) {
        return table.CellError(row, column, "empty; expected a name");
      }
      const bool dated = times.ok() && !std::isnan((*times)[row]);
      const auto [named, is_first] = by_name.try_emplace(
          dated ? Joined(names[group], FormatDays((*times)[row]))
                : Joined(names[group], AsWritten(cell)),
          keys.names.size());
      if (is_first) {
        keys.names.push_back(named->first);
        keys.texts.push_back(Joined(texts[group], cell));
      }
      known->second = named->second;
    }
    group = known->second;
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Keys> Keys::Read(const Table& table,
                                std::span<const std::string> columns,
                                bool dates) {
  Keys keys = {std::vector<int32_t>(table.rows), {""}, {""}};
  for (const std::string& name : columns) {
    ABSL_ASSIGN_OR_RETURN(const size_t column, table.FindColumn(name));
    ABSL_RETURN_IF_ERROR(Refine(table, column, dates, keys));
  }
  return keys;
}

absl::StatusOr<std::vector<int32_t>> Keys::FindIn(const Keys& other) const {
  absl::flat_hash_map<std::string_view, int32_t> groups;
  // The text comes first, since an id may look like a date in one file only.
  for (const auto* keys : {&other.texts, &other.names}) {
    for (size_t i = 0; i < keys->size(); ++i) groups.emplace((*keys)[i], i);
  }
  std::vector<int32_t> found;
  for (size_t i = 0; i < names.size(); ++i) {
    auto group = groups.find(texts[i]);
    if (group == groups.end()) group = groups.find(names[i]);
    if (group == groups.end() && !groups.empty()) {
      ABSL_RETURN_IF_ERROR(doubt);
      ABSL_RETURN_IF_ERROR(other.doubt);
    }
    found.push_back(group == groups.end() ? -1 : group->second);
  }
  return found;
}

}  // namespace np
