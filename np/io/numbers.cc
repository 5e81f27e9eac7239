#include "np/io/numbers.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "np/io/table.h"

namespace np {
namespace {

// Takes either a point or a comma as the decimal mark.
std::optional<double> ParseFinite(std::string_view cell) {
  std::string text(cell);
  std::ranges::replace(text, ',', '.');
  double value = 0;
  if (!absl::SimpleAtod(text, &value) || !std::isfinite(value)) {
    return std::nullopt;
  }
  return value;
}

// Whether the one comma in `number` could group thousands, as in -12,345.
bool MayGroupThousands(std::string_view number) {
  number.remove_prefix(number.find_first_not_of("+-"));
  const size_t comma = number.find(',');
  const std::string_view group = number.substr(comma + 1);
  return comma >= 1 && comma <= 3 && number.front() != '0' &&
         group.size() == 3 && std::ranges::all_of(group, absl::ascii_isdigit);
}

// The first row with a number whose comma can only be a decimal mark.
const Row* FindDecimalComma(const Table& table,
                            absl::Span<const size_t> columns) {
  for (const Row& row : table.rows) {
    for (const size_t column : columns) {
      const std::string_view cell = row.cell(column);
      if (absl::StrContains(cell, ',') && ParseFinite(cell) &&
          !MayGroupThousands(cell)) {
        return &row;
      }
    }
  }
  return nullptr;
}

absl::StatusOr<double> ParseCell(std::string_view cell,
                                 const Row* decimal_comma) {
  if (cell.empty()) {
    return absl::InvalidArgumentError("empty; expected a number");
  }
  const std::optional<double> value = ParseFinite(cell);
  if (!value) {
    return absl::InvalidArgumentError(absl::StrCat(
        Quoted(cell), " is not a finite number such as -1234.5 or 1e-3"));
  }
  if (decimal_comma == nullptr && absl::StrContains(cell, ',')) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the comma in ", Quoted(cell),
        " could mark decimals or thousands; write a point or remove it"));
  }
  if (decimal_comma != nullptr && absl::StrContains(cell, '.')) {
    return absl::InvalidArgumentError(absl::StrCat(
        Quoted(cell), " has a point, but line ", decimal_comma->line,
        " has a decimal comma; use one decimal mark throughout"));
  }
  return *value;
}

}  // namespace

absl::StatusOr<std::vector<std::vector<double>>> ParseNumbers(
    const Table& table, absl::Span<const size_t> columns) {
  const Row* decimal_comma = FindDecimalComma(table, columns);
  std::vector<std::vector<double>> numbers(columns.size());
  for (const Row& row : table.rows) {
    for (size_t i = 0; i < columns.size(); ++i) {
      const absl::StatusOr<double> value =
          ParseCell(row.cell(columns[i]), decimal_comma);
      if (!value.ok()) {
        return table.CellError(row, columns[i], value.status().message());
      }
      numbers[i].push_back(*value);
    }
  }
  return numbers;
}

}  // namespace np
