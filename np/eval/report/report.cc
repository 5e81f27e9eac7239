#include "np/eval/report/report.h"

#include <filesystem>
#include <string>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "np/core/file.h"
#include "np/eval/report/html.h"
#include "np/eval/report/json.h"
#include "np/eval/report/results.h"
#include "np/eval/report/table.h"

namespace np {

std::string FormatTable(const Evaluation& evaluation) {
  return AlignColumns(Tabulate(evaluation.results));
}

absl::Status WriteReport(const Evaluation& evaluation,
                         const std::filesystem::path& output_dir) {
  // The numbers go first, so that a failure to plot does not lose them.
  ABSL_RETURN_IF_ERROR(
      WriteFileAtomically(output_dir / "results.json", FormatJson(evaluation)));
  ABSL_ASSIGN_OR_RETURN(const std::string html, FormatHtml(evaluation));
  return WriteFileAtomically(output_dir / "report.html", html);
}

}  // namespace np
