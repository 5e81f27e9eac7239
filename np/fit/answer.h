#ifndef NP_FIT_ANSWER_H_
#define NP_FIT_ANSWER_H_

#include <filesystem>
#include <vector>

#include "absl/status/status.h"
#include "np/data/table/table.pb.h"
#include "np/io/table.h"

namespace np {

// Adds columns to a user's table, and writes it. In a format that has types,
// the inputs and outputs that came as text go as numbers.
absl::Status WriteAnswer(Table table, std::vector<Column> added,
                         const TableData& columns,
                         const std::filesystem::path& path);

}  // namespace np

#endif  // NP_FIT_ANSWER_H_
