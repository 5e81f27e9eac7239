#ifndef NP_IO_PARQUET_H_
#define NP_IO_PARQUET_H_

#include <filesystem>

#include "absl/status/statusor.h"
#include "np/io/table.h"

namespace np {

// The columns keep their types.
absl::StatusOr<Table> ReadParquet(const std::filesystem::path& path,
                                  const Wanted& wanted);

absl::Status WriteParquet(const Table& table,
                          const std::filesystem::path& path);

}  // namespace np

#endif  // NP_IO_PARQUET_H_
