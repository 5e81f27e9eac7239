// Makes a task of a window of rows, by hiding some of its values.

#ifndef NP_DATA_TABLE_CUT_H_
#define NP_DATA_TABLE_CUT_H_

#include <cstdint>

#include "np/core/data_set.h"
#include "np/data/table/records.h"
#include "np/data/table/split.h"

namespace np {

// The task has from 1 to `most_targets` targets. The window's own rows must
// have an output. With `midway`, it is one of the states that autoregression
// passes through: some of the hidden values are known again.
TaskData Cut(const Records& records, const TableData& options, Window window,
             int64_t most_targets, bool midway, Random random);

}  // namespace np

#endif  // NP_DATA_TABLE_CUT_H_
