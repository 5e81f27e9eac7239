#include "np/eval/report/report.h"

#include <cmath>
#include <filesystem>
#include <string>

#include "absl/status/status_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "np/core/file.h"
#include "np/eval/report/results.h"

namespace np {
namespace {

using ::absl_testing::IsOk;
using ::testing::HasSubstr;
using ::testing::Not;
using Json = nlohmann::ordered_json;

// The scores have a mean of 2 and a standard error of 1.
Evaluation Example() {
  return {.results = {{.name = "ar_dnp",
                       .method = "sampled, S = 8",
                       .parameters = 1234,
                       .training_tasks = 5000,
                       .seconds = 12.5,
                       .scores = {{10, 3}, {0, -1}, {2, 3}, {10, 3}},
                       .by_seed = {2},
                       .passes = 25},
                      {.name = "é", .method = "exact", .scores = {{2, -6}}}}};
}

std::string Written(const Evaluation& evaluation, const std::string& file) {
  const std::filesystem::path folder = testing::TempDir() + "/new/folder";
  EXPECT_THAT(WriteReport(evaluation, folder), IsOk());
  return ReadFile(folder / file, 1 << 24).value();
}

TEST(ReportTest, AlignsTheTable) {
  // clang-format off
  EXPECT_EQ(FormatTable(Example()),
      "name    log-likelihood  95% interval  no context  tasks  training tasks  passes  seconds  method\n"
      "ar_dnp           2.000       ± 1.960      -1.000      4            5000      25     12.5  sampled, S = 8\n"
      "é               -6.000             -           -      1               0       0      0.0  exact\n");
  // clang-format on
}

TEST(ReportTest, PairsResultsTaskByTaskAndOnlyOnTheSameTasks) {
  const Evaluation evaluation = {
      .results = {{.name = "a",
                   .scores = {{1, 0}, {1, 100}},
                   .by_seed = {51, 49},
                   .series = "a"},
                  {.name = "b/1", .scores = {{1, 1}, {1, 103}}, .series = "b"},
                  {.name = "b/2", .scores = {{1, 6}, {1, 108}}, .series = "b"},
                  {.name = "c", .scores = {{1, 1}, {1, 1}}, .task_set = 1}}};
  const Json results =
      Json::parse(Written(evaluation, "results.json"))["results"];
  EXPECT_EQ(
      results[1]["differences"],
      Json::parse(
          R"({"a": {"mean": 2, "ci95": 1.96}, "b/2": {"mean": -5, "ci95": 0}})"));
  EXPECT_EQ(results[3]["differences"], Json::object());
  for (const char* cells :
       {"49.000 to 51.000", "2.000 ± 1.960  a ", "5.000 ± 0.000  b/1 "}) {
    EXPECT_THAT(FormatTable(evaluation), HasSubstr(cells));
  }
}

TEST(ReportTest, OmitsTheNoContextColumnIfEveryTaskHasContext) {
  EXPECT_THAT(FormatTable({.results = {{.scores = {{1, 0.5}}}}}),
              Not(HasSubstr("no context")));
}

TEST(ReportTest, WritesTheJsonThatScriptsExpect) {
  // The comparison includes the order of the keys.
  EXPECT_EQ(Json::parse(Written(Example(), "results.json")), Json::parse(R"({
    "results": [
      {"name": "ar_dnp", "log_likelihood": 2, "ci95": 1.96, "tasks": 4,
       "seconds": 12.5, "by_context_size": {"0": -1, "2": 3, "10": 3},
       "method": "sampled, S = 8", "parameters": 1234, "training_tasks": 5000,
       "passes": 25, "by_seed": [2], "differences": {},
       "by_task": [{"context_size": 10, "log_likelihood": 3},
                   {"context_size": 0, "log_likelihood": -1},
                   {"context_size": 2, "log_likelihood": 3},
                   {"context_size": 10, "log_likelihood": 3}]},
      {"name": "é", "log_likelihood": -6, "ci95": null, "tasks": 1,
       "seconds": 0, "by_context_size": {"2": -6},
       "method": "exact", "parameters": 0, "training_tasks": 0,
       "passes": 0, "by_seed": [], "differences": {},
       "by_task": [{"context_size": 2, "log_likelihood": -6}]}]})"));
}

TEST(ReportTest, DoesNotAverageAwayAScoreThatIsNotFinite) {
  const Evaluation evaluation = {
      .results = {{.name = "\xFF", .scores = {{1, 2}, {2, 1}, {2, NAN}}}}};
  const Json result =
      Json::parse(Written(evaluation, "results.json"))["results"][0];
  EXPECT_EQ(result["log_likelihood"], nullptr);
  EXPECT_EQ(result["by_context_size"], Json::parse(R"({"1": 2, "2": null})"));
  EXPECT_THAT(FormatTable(evaluation), HasSubstr(" nan "));
}

TEST(ReportTest, KeepsUsersTextAsText) {
  const std::string text = "<b>#u %s &lt;" + std::string(2000, 'w');
  const Evaluation evaluation = {
      .title = text,
      .config = text,
      .results = {{.name = text,
                   .method = text,
                   .scores = {{1, NAN}},
                   .settings = {{text, text}}}},
      .chains = {{.result_name = text, .layers = {{}}}},
      .tasks = {{.result_name = text, .levels = {{}, {}}}},
      .noise = {{.result_name = text}}};
  const std::string html = Written(evaluation, "report.html");
  EXPECT_THAT(html, Not(HasSubstr("<b>")));
  for (const std::string before : {"<h1>", "<td>", "</svg>", "<pre>", " of "}) {
    EXPECT_THAT(html, HasSubstr(before + "&lt;b&gt;#u %s &amp;lt;www"));
  }
}

TEST(ReportTest, WritesAnEmptyEvaluation) {
  EXPECT_EQ(Json::parse(Written({}, "results.json"))["results"], Json::array());
}

TEST(ReportTest, NamesAFolderThatCannotBeWritten) {
  const std::string file = testing::TempDir() + "/file";
  ASSERT_THAT(WriteFileAtomically(file, ""), IsOk());
  EXPECT_THAT(WriteReport(Example(), file).message(), HasSubstr(file));
}

}  // namespace
}  // namespace np
