#include "np/eval/report/report.h"

#include <filesystem>
#include <map>
#include <string>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_join.h"
#include "np/core/file.h"
#include "np/eval/report/html.h"
#include "np/eval/report/json.h"
#include "np/eval/report/noise_figures.h"
#include "np/eval/report/results.h"
#include "np/eval/report/sweep_figures.h"
#include "np/eval/report/table.h"

namespace np {
namespace {

std::vector<Figure> AllFigures(const Evaluation& evaluation) {
  std::vector<Figure> figures = SweepFigures(evaluation.results);
  std::map<int64_t, std::vector<Result>> task_sets;
  for (const Result& result : evaluation.results) {
    task_sets[result.task_set].push_back(result);
  }
  for (const auto& [number, results] : task_sets) {
    figures.push_back(ScoreFigure(results));
  }
  if (!evaluation.noise.empty()) {
    figures.push_back(NoiseFigure(evaluation.noise));
  }
  for (const TaskPicture& task : evaluation.tasks) {
    if (task.levels.size() > 1) figures.push_back(TaskFigure(task));
  }
  for (const ChainPicture& chain : evaluation.chains) {
    figures.push_back(ChainFigure(chain));
  }
  return figures;
}

}  // namespace

std::string FormatTable(const Evaluation& evaluation) {
  std::vector<std::string> paragraphs;
  for (const auto& table : Tabulate(evaluation.results)) {
    paragraphs.push_back(AlignColumns(table));
  }
  for (const std::string& note : evaluation.notes) {
    paragraphs.push_back(note + "\n");
  }
  return absl::StrJoin(paragraphs, "\n");
}

absl::Status WriteReport(const Evaluation& evaluation,
                         const std::filesystem::path& output_dir) {
  return WriteReport(evaluation, AllFigures(evaluation), output_dir);
}

absl::Status WriteReport(const Evaluation& evaluation,
                         const std::vector<Figure>& figures,
                         const std::filesystem::path& output_dir) {
  // The numbers go first, so that a failure to plot does not lose them.
  ABSL_RETURN_IF_ERROR(
      WriteFileAtomically(output_dir / "results.json", FormatJson(evaluation)));
  ABSL_ASSIGN_OR_RETURN(const std::string html,
                        FormatHtml(evaluation, figures));
  return WriteFileAtomically(output_dir / "report.html", html);
}

}  // namespace np
