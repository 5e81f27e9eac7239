#ifndef NP_DATA_TABLE_TABLE_H_
#define NP_DATA_TABLE_TABLE_H_

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "np/core/data_set.h"
#include "np/data/table/records.h"
#include "np/data/table/split.h"

namespace np {

// A user's table, read, split and surveyed.
struct SplitTable {
  static absl::StatusOr<std::shared_ptr<const SplitTable>> Read(
      TableData options);

  // With their survey.
  TableData options;
  Records records;
  Windows windows;
};

// The data set [np.table]. Of the options, only the simulator counts.
DataRegistry::Created CreateTableData(
    const std::shared_ptr<const SplitTable>& split, const TableData& options);

}  // namespace np

#endif  // NP_DATA_TABLE_TABLE_H_
