// A NetCDF file as a table, with a row for each cell of its grid.

#ifndef NP_IO_NETCDF_H_
#define NP_IO_NETCDF_H_

#include <filesystem>

#include "absl/status/statusor.h"
#include "np/io/table.h"

namespace np {

// The grid has the dimensions of the columns that are named. A column is a
// variable on any of those, or a dimension, which counts from 0. Fill values
// are missing, packed values are unpacked, and CF times are dates.
absl::StatusOr<Table> ReadNetcdf(const std::filesystem::path& path,
                                 const Wanted& wanted);

// A table that has a grid gives a copy of its source, with a variable for each
// new column. Any other has the one dimension "row".
absl::Status WriteNetcdf(const Table& table, const std::filesystem::path& path);

}  // namespace np

#endif  // NP_IO_NETCDF_H_
