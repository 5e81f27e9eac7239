// The results for people.

#ifndef NP_EVAL_REPORT_HTML_H_
#define NP_EVAL_REPORT_HTML_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "np/eval/report/figures.h"
#include "np/eval/report/results.h"

namespace np {

// The text of report.html: one page, with no scripts and no other files.
absl::StatusOr<std::string> FormatHtml(const Evaluation& evaluation,
                                       const std::vector<Figure>& figures);

}  // namespace np

#endif  // NP_EVAL_REPORT_HTML_H_
