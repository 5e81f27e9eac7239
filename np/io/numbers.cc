#include "np/io/numbers.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace np {
namespace {

// Its square must be finite too, and no measurement comes near it. Some files
// mark missing values with a larger one.
constexpr double kLargest = 1e30;

bool IsTooLarge(double value) { return std::abs(value) >= kLargest; }

// Whether the one comma in `number` could group thousands, as in -12,345.
bool MayGroupThousands(std::string_view number) {
  number.remove_prefix(number.find_first_not_of("+-"));
  const size_t comma = number.find(',');
  const std::string_view group = number.substr(comma + 1);
  return comma >= 1 && comma <= 3 && number.front() != '0' &&
         group.size() == 3 && std::ranges::all_of(group, absl::ascii_isdigit);
}

// The first row with a number whose comma can only be a decimal mark.
absl::StatusOr<std::optional<int64_t>> FindDecimalComma(
    const Table& table, absl::Span<const size_t> columns) {
  for (const size_t column : columns) {
    ABSL_ASSIGN_OR_RETURN(const Cells cells, table.Text(column));
    for (int64_t row = 0; row < table.rows; ++row) {
      if (cells[row].contains(',') && ParseFinite(cells[row]) &&
          !MayGroupThousands(cells[row])) {
        return row;
      }
    }
  }
  return std::nullopt;
}

// `decimal_comma` is the place that proves one, or empty.
absl::StatusOr<double> ParseCell(std::string_view cell,
                                 std::string_view decimal_comma) {
  if (IsMissing(cell)) return NAN;
  const std::optional<double> value = ParseFinite(cell);
  if (!value) {
    if (absl::EqualsIgnoreCase(cell, "true")) return 1;
    if (absl::EqualsIgnoreCase(cell, "false")) return 0;
    return absl::InvalidArgumentError(absl::StrCat(
        Quoted(cell), " is not a finite number such as -1234.5 or 1e-3"));
  }
  if (IsTooLarge(*value)) {
    return absl::InvalidArgumentError(
        absl::StrCat(Quoted(cell), " is past the limit of ", kLargest,
                     "; leave a missing value empty"));
  }
  if (decimal_comma.empty() && cell.contains(',')) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the comma in ", Quoted(cell),
        " could mark decimals or thousands; write a point or remove it"));
  }
  if (!decimal_comma.empty() && cell.contains('.')) {
    return absl::InvalidArgumentError(
        absl::StrCat(Quoted(cell), " has a point, but ", decimal_comma,
                     " has a decimal comma; use one decimal mark throughout"));
  }
  return *value;
}

}  // namespace

std::optional<double> ParseFinite(std::string_view cell) {
  std::string text(cell);
  std::ranges::replace(text, ',', '.');
  double value = 0;
  if (!absl::SimpleAtod(text, &value) || !std::isfinite(value)) {
    return std::nullopt;
  }
  return value;
}

absl::StatusOr<std::vector<std::vector<double>>> ParseNumbers(
    const Table& table, absl::Span<const size_t> columns) {
  std::string decimal_comma;
  // Only a text file has numbers as its author's language writes them.
  if (table.header_line > 0) {
    ABSL_ASSIGN_OR_RETURN(const auto row, FindDecimalComma(table, columns));
    if (row) decimal_comma = table.Place(*row);
  }
  std::vector<std::vector<double>> numbers;
  for (const size_t column : columns) {
    // The way through text would give the same numbers, or name the fault.
    if (auto stored = table.Doubles(column);
        stored && std::ranges::none_of(*stored, IsTooLarge)) {
      numbers.push_back(*std::move(stored));
      continue;
    }
    ABSL_ASSIGN_OR_RETURN(const Cells cells, table.Text(column));
    std::vector<double>& values = numbers.emplace_back(table.rows);
    for (int64_t row = 0; row < table.rows; ++row) {
      const absl::StatusOr<double> value = ParseCell(cells[row], decimal_comma);
      if (!value.ok()) {
        return table.CellError(row, column, value.status().message());
      }
      values[row] = *value;
    }
  }
  return numbers;
}

}  // namespace np
