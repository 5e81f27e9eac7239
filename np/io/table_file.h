// A table in the format that its file's extension names.

#ifndef NP_IO_TABLE_FILE_H_
#define NP_IO_TABLE_FILE_H_

#include <filesystem>
#include <functional>

#include "absl/status/statusor.h"
#include "np/core/lent.h"
#include "np/io/table.h"

namespace np {

// ReadTable takes a table in memory in place of the file of its name. Columns
// that are not named need no values.
using LentTable = Lent<std::function<absl::StatusOr<Table>(const Wanted&)>>;

// Any but .parquet, .pq, .nc, .nc4 and .cdf.
bool IsTextFile(const std::filesystem::path& path);

absl::StatusOr<Table> ReadTable(const std::filesystem::path& path,
                                const Wanted& wanted);

// Atomically. Text has commas, or in a .tsv file, tabs.
absl::Status WriteTable(const Table& table, const std::filesystem::path& path);

}  // namespace np

#endif  // NP_IO_TABLE_FILE_H_
