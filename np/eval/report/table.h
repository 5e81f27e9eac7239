// The table of results, which the terminal and the HTML page both show.

#ifndef NP_EVAL_REPORT_TABLE_H_
#define NP_EVAL_REPORT_TABLE_H_

#include <string>
#include <vector>

#include "np/eval/report/results.h"

namespace np {

struct TableColumn {
  // Numbers align to the right.
  bool numeric = false;
  // The heading, then one cell for each result.
  std::vector<std::string> cells;
};

std::string FormatScore(double score);

// The scores, and any accuracies. Leaves out what has nothing to show.
std::vector<std::vector<TableColumn>> Tabulate(
    const std::vector<Result>& results);

// Lines of text, padded with spaces.
std::string AlignColumns(const std::vector<TableColumn>& columns);

}  // namespace np

#endif  // NP_EVAL_REPORT_TABLE_H_
