// Groups a table's rows by the text in some of its columns.

#ifndef NP_IO_KEYS_H_
#define NP_IO_KEYS_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "np/io/table.h"

namespace np {

struct Keys {
  // Without columns, all rows are one group. An empty cell is an error.
  // Without `dates`, a name does not depend on the other rows.
  static absl::StatusOr<Keys> Read(const Table& table,
                                   std::span<const std::string> columns,
                                   bool dates = true);

  // For each of these groups, the other table's one of that name, or -1. Fails
  // if one is left over, and dates that cannot be read may be the cause.
  absl::StatusOr<std::vector<int32_t>> FindIn(const Keys& other) const;

  // The groups are numbered in order of first appearance.
  std::vector<int32_t> of_row;
  // The same however the file spells a date, or a whole number such as 7.0.
  // But 007 is not 7.
  std::vector<std::string> names;
  // As the file has them.
  std::vector<std::string> texts;
  // The error of dates that have kept their text, being ambiguous.
  absl::Status doubt;
};

}  // namespace np

#endif  // NP_IO_KEYS_H_
