// The results for scripts.

#ifndef NP_EVAL_REPORT_JSON_H_
#define NP_EVAL_REPORT_JSON_H_

#include <string>

#include "np/eval/report/results.h"

namespace np {

// The text of results.json. A number that is missing or not finite is null.
std::string FormatJson(const Evaluation& evaluation);

}  // namespace np

#endif  // NP_EVAL_REPORT_JSON_H_
