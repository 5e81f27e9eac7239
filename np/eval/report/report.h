// Presents an evaluation: in the terminal, to scripts and in a browser.

#ifndef NP_EVAL_REPORT_REPORT_H_
#define NP_EVAL_REPORT_REPORT_H_

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "np/eval/report/figures.h"
#include "np/eval/report/results.h"

namespace np {

// Aligned tables with a line for each result, and the notes. Ends in a line
// break.
std::string FormatTable(const Evaluation& evaluation);

// Writes results.json and report.html into `output_dir`.
absl::Status WriteReport(const Evaluation& evaluation,
                         const std::filesystem::path& output_dir);

// With other figures than the evaluation's own.
absl::Status WriteReport(const Evaluation& evaluation,
                         const std::vector<Figure>& figures,
                         const std::filesystem::path& output_dir);

}  // namespace np

#endif  // NP_EVAL_REPORT_REPORT_H_
