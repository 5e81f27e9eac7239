// Finds out how a table's cells should become a model's numbers.

#ifndef NP_DATA_TABLE_SURVEY_H_
#define NP_DATA_TABLE_SURVEY_H_

#include <vector>

#include "absl/status/statusor.h"
#include "np/data/table/records.h"
#include "np/data/table/split.h"

namespace np {

// Which inputs are times, and which covariates are categories.
absl::StatusOr<TableSurvey> SurveyKinds(const Table& table,
                                        const TableData& options);

// Adds the rest to the options' survey, from the training rows alone.
absl::Status SurveyValues(const Table& table, const Records& records,
                          const std::vector<Part>& parts, TableData& options);

}  // namespace np

#endif  // NP_DATA_TABLE_SURVEY_H_
