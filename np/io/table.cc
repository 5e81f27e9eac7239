#include "np/io/table.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace np {

absl::StatusOr<size_t> Table::FindColumn(std::string_view name) const {
  const auto matches = [name](std::string_view cell) {
    return absl::EqualsIgnoreCase(cell, name);
  };
  const auto count = std::ranges::count_if(header.cells, matches);
  if (count == 1) {
    return std::ranges::find_if(header.cells, matches) - header.cells.begin();
  }
  if (count > 1) {
    return RowError(header, absl::StrCat(count, " columns are called ",
                                         Quoted(name), "; keep one"));
  }
  const std::string names = absl::StrJoin(
      header.cells, ", ",
      [](std::string* out, std::string_view cell) { *out += Quoted(cell); });
  return RowError(header, absl::StrCat("no column ", Quoted(name),
                                       "; the columns are ", names));
}

absl::Status Table::RowError(const Row& row, std::string_view cause) const {
  return absl::InvalidArgumentError(
      absl::StrCat(source, ", line ", row.line, ": ", cause));
}

absl::Status Table::CellError(const Row& row, size_t column,
                              std::string_view cause) const {
  return absl::InvalidArgumentError(
      absl::StrCat(source, ", line ", row.line, ", column ",
                   Quoted(header.cell(column)), ": ", cause));
}

std::string Quoted(std::string_view text) {
  constexpr size_t kMaxBytes = 60;
  size_t end = std::min(text.size(), kMaxBytes);
  // Cut between UTF-8 characters, not inside one.
  while (end < text.size() && (text[end] & 0xC0) == 0x80) ++end;
  return absl::StrCat("'", absl::Utf8SafeCEscape(text.substr(0, end)),
                      end < text.size() ? "...'" : "'");
}

}  // namespace np
