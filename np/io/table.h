// A user's table. Whatever its format, each column but one of doubles is read
// as text and then converted by its role, because guessing types would turn the
// id 007 into 7.

#ifndef NP_IO_TABLE_H_
#define NP_IO_TABLE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace arrow {
class Array;
class KeyValueMetadata;
class Status;
}  // namespace arrow

namespace np {

inline constexpr int64_t kMaxRows = 50'000'000;
inline constexpr int64_t kMaxCells = 400'000'000;
inline constexpr size_t kMaxFileBytes = (size_t{1} << 31) - 2;

// The columns to read from a file, in any letter case.
struct Wanted {
  bool Keeps(std::string_view name) const;

  std::vector<std::string> required;
  std::vector<std::string> optional;
  bool all_others = false;
};

// A column's text. A missing cell is empty.
class Cells {
 public:
  explicit Cells(std::shared_ptr<arrow::Array> strings);

  int64_t size() const { return std::ssize(offsets_) - 1; }
  std::string_view operator[](int64_t row) const {
    return {text_ + offsets_[row], text_ + offsets_[row + 1]};
  }

 private:
  std::shared_ptr<arrow::Array> strings_;
  std::span<const int32_t> offsets_;
  const char* text_;
};

struct Column {
  // NaN is a missing value.
  static Column Of(std::string name, std::span<const double> values);

  std::string name;
  std::shared_ptr<arrow::Array> values;
};

struct Table {
  bool Has(std::string_view name) const;
  // The index of the one column called `name`, in any letter case.
  absl::StatusOr<size_t> FindColumn(std::string_view name) const;
  absl::Status Require(const Wanted& wanted) const;

  absl::StatusOr<Cells> Text(size_t column) const;
  // Nothing, unless the column has the type float64. NaN is a missing value.
  std::optional<std::vector<double>> Doubles(size_t column) const;

  // The given rows, in that order.
  absl::StatusOr<Table> Select(std::span<const int64_t> chosen) const;

  // "line 3" of a text file, and otherwise "row 2".
  std::string Place(int64_t row) const;

  // Errors that say where: "tasks.csv, line 3, column 'x': `cause`".
  absl::Status Error(std::string_view cause) const;
  absl::Status HeaderError(std::string_view cause) const;
  absl::Status CellError(int64_t row, size_t column,
                         std::string_view cause) const;
  // OK, if Arrow's status is.
  absl::Status Check(const arrow::Status& status) const;
  absl::Status CheckSize(int64_t row_count, int64_t column_count) const;

  // The file's name.
  std::string source;
  int64_t rows = 0;
  std::vector<Column> columns;
  // In a text file, the lines on which the header and each row start, from 1.
  int64_t header_line = 0;
  std::vector<int32_t> lines;
  // In a NetCDF file, the dimensions that the rows run through.
  std::vector<std::string> grid;
  // In a Parquet file, such as which columns are a pandas index.
  std::shared_ptr<const arrow::KeyValueMetadata> metadata;
};

// Whether a cell is empty, or a usual word for that, such as NA.
bool IsMissing(std::string_view cell);

// A user's text as an error shows it: in quotes, on one line, and cut if long.
std::string Quoted(std::string_view text);

}  // namespace np

#endif  // NP_IO_TABLE_H_
