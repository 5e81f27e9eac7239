// A user's table, as text. Each column is converted later, by its role,
// because guessing types would turn the id 007 into 7.

#ifndef NP_IO_TABLE_H_
#define NP_IO_TABLE_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace np {

struct Row {
  // Empty beyond the last cell, since files may leave out empty cells there.
  std::string_view cell(size_t column) const {
    return column < cells.size() ? cells[column] : std::string_view();
  }

  // The line of the file on which the row starts, from 1.
  int64_t line = 0;
  std::vector<std::string> cells;
};

struct Table {
  // The index of the one column called `name`, in any letter case.
  absl::StatusOr<size_t> FindColumn(std::string_view name) const;

  // Errors that say where: "tasks.csv, line 3, column 'x': `cause`".
  absl::Status RowError(const Row& row, std::string_view cause) const;
  absl::Status CellError(const Row& row, size_t column,
                         std::string_view cause) const;

  // The file's name, for errors.
  std::string source;
  Row header;
  std::vector<Row> rows;
};

// A user's text as an error shows it: in quotes, on one line, and cut if long.
std::string Quoted(std::string_view text);

}  // namespace np

#endif  // NP_IO_TABLE_H_
