// What reading and writing NetCDF share.

#ifndef NP_IO_NETCDF_FILE_H_
#define NP_IO_NETCDF_FILE_H_

#include <netcdf.h>

#include <utility>

#include "absl/status/status.h"

namespace np {

inline absl::Status Netcdf(int code) {
  return code == NC_NOERR ? absl::OkStatus()
                          : absl::InvalidArgumentError(nc_strerror(code));
}

// Closes the file, if that has not been done.
struct NetcdfFile {
  NetcdfFile() = default;
  NetcdfFile(const NetcdfFile&) = delete;
  ~NetcdfFile() { Close().IgnoreError(); }

  absl::Status Close() {
    return id < 0 ? absl::OkStatus() : Netcdf(nc_close(std::exchange(id, -1)));
  }

  int id = -1;
};

}  // namespace np

#endif  // NP_IO_NETCDF_FILE_H_
