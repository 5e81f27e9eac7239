#include "np/data/table/table.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <functional>
#include <set>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "gmock/gmock.h"
#include "google/protobuf/text_format.h"
#include "gtest/gtest.h"

namespace np {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string Write(const std::string& text) {
  std::string path = testing::TempDir() + "table.csv";
  std::ofstream(path) << text;
  return path;
}

// 20 tasks of 30 rows, in 10 groups. By default, y names its row.
std::string Rows(const std::function<std::string(int, int)>& y = [](int task,
                                                                    int t) {
  return absl::StrCat(100 * task + t + 0.5);
}) {
  std::string text = "task,group,t,y,z,kind\n";
  for (int task = 0; task < 20; ++task) {
    for (int t = 0; t < 30; ++t) {
      absl::StrAppendFormat(&text, "%d,%d,%d,%s,%d.25,%s\n", task, task / 2, t,
                            y(task, t), 100 * task + t,
                            task % 2 == 0 ? "b" : "a");
    }
  }
  return text;
}

TableData Options(const std::string& text, const std::string& more) {
  TableData options;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(
      "input: 't' output: 'y' " + more, &options));
  options.set_path(Write(text));
  return options;
}

std::unique_ptr<DataSet> Create(const std::string& more) {
  const TableData options = Options(Rows(), more);
  return CreateTableData(SplitTable::Read(options).value(), options).value();
}

TableSurvey Survey(const std::string& text,
                   const std::string& more = "task: 'task'") {
  return SplitTable::Read(Options(text, more)).value()->options.survey();
}

std::string Error(const std::string& text,
                  const std::string& more = "task: 'task'") {
  return std::string(SplitTable::Read(Options(text, more)).status().message());
}

// What of the rows, by `key`, each use of the data meets.
struct Seen {
  Seen(const DataSet& data, const std::function<int(int)>& key) {
    const auto add = [&](const PointList& points, std::set<int>& to) {
      for (const double y : points.y) to.insert(key(y));
    };
    for (int i = 0; i < 600; ++i) {
      const TaskData task = data.Draw(22, 8, Random(i));
      add(task.context, training);
      add(task.targets, training);
      const TaskData held = data.validation().Draw(22, 8, Random(i));
      add(held.context, validation_context);
      add(held.targets, validation);
    }
    for (const NamedTask& task : data.TestTasks(22, 8, Random(0))) {
      add(task.data.targets, test);
    }
  }

  std::set<int> training, validation_context, validation, test;
};

TEST(TableTest, HoldsOutWholeTasksOrGroups) {
  for (const auto& [more, unit, sizes] :
       {std::tuple{"task: 'task'", 100, std::vector<size_t>{15, 3, 2}},
        {"task: 'task' split_by: 'group'", 200, {7, 2, 1}}}) {
    Seen seen(*Create(more), [unit](int y) { return y / unit; });
    EXPECT_EQ((std::vector{seen.training.size(), seen.validation.size(),
                           seen.test.size()}),
              sizes);
    EXPECT_EQ(seen.validation_context, seen.validation);
    seen.training.merge(seen.validation);
    seen.training.merge(seen.test);
    EXPECT_EQ(seen.training.size(), 2000 / unit);
  }
}

TEST(TableTest, HoldsOutTheLastTimesAndGivesThemTheirHistory) {
  for (const char* more : {"task: 'task' split_time: 't'", ""}) {
    const Seen seen(*Create(more), [](int y) { return y % 100; });
    EXPECT_EQ(*seen.training.rbegin(), 21);
    EXPECT_THAT(seen.validation, ElementsAre(22, 23, 24, 25, 26));
    // As one task, a window is full with the part's own rows.
    EXPECT_EQ(*seen.validation_context.begin(), *more ? 0 : 22);
    EXPECT_EQ(*seen.validation_context.rbegin(), 26);
    EXPECT_THAT(seen.test, ElementsAre(27, 28, 29));
  }
}

TEST(TableTest, ATargetIsNeverInItsContextAndFollowsThePurpose) {
  for (const std::string purpose :
       {"INTERPOLATE", "FILL_GAPS", "FORECAST", "RECONSTRUCT"}) {
    const auto data = Create("task: 'task' output: 'z' purpose: " + purpose);
    for (const auto& [name, task] : data->TestTasks(0, 64, Random(1))) {
      const auto& [context, targets] = task;
      for (const double y : targets.y) {
        ASSERT_EQ(std::ranges::count(context.y, y), 0);
      }
      const auto time = [](double y) { return static_cast<int>(y) % 100; };
      const int first = time(std::ranges::min(targets.y));
      const int last = time(std::ranges::max(targets.y));
      if (purpose == "FORECAST") {
        for (const double y : context.y) ASSERT_LT(time(y), first);
      }
      if (purpose == "RECONSTRUCT") {
        EXPECT_EQ(std::ranges::count(targets.channel, targets.channel[0]),
                  targets.size());
      } else if (purpose != "INTERPOLATE") {
        EXPECT_EQ(targets.size(), 2 * (last - first + 1));
      }
    }
  }
}

TEST(TableTest, ThePiecesOfATaskMakeOneScore) {
  std::set<std::string> names;
  for (const NamedTask& task :
       Create("task: 'task' test_share: 0.25")->TestTasks(2, 8, Random(0))) {
    names.insert(task.name);
  }
  EXPECT_EQ(names.size(), 5);
}

TEST(TableTest, AFooterChangesNothing) {
  EXPECT_EQ(Survey(Rows() + "Source: NOAA\n").channel(0).mean(),
            Survey(Rows()).channel(0).mean());
}

TEST(TableTest, ScalesComeFromTheTrainingRowsAlone) {
  const TableSurvey survey = Survey(
      Rows([](int, int t) { return t < 22 ? absl::StrCat(t % 2) : "1e6"; }),
      "split_time: 't'");
  EXPECT_NEAR(survey.channel(0).mean(), 0.5, 1e-12);
  EXPECT_NEAR(survey.channel(0).deviation(), 0.5, 1e-12);
}

TEST(TableTest, FindsTheStepEvenIfEachTaskHasItsOwnZero) {
  Random random(0);
  const auto step = [&](double zeros, double rounding) {
    return Survey(Rows([&](int task, int) {
             return absl::StrFormat(
                 "%.9f",
                 zeros * std::sqrt(task) +
                     std::round(random.Uniform(0, 10) / rounding) * rounding);
           }))
        .channel(0)
        .step();
  };
  EXPECT_NEAR(step(0, 0.5), 0.5, 1e-6);
  EXPECT_NEAR(step(1, 0.488), 0.488, 1e-6);
  EXPECT_EQ(step(1, 1e-8), 0);
}

TEST(TableTest, CovariatesAndSitesBecomeInputs) {
  EXPECT_EQ(Survey(Rows(), "").site_size(), 0);
  const auto data = Create("task: 'task' covariate: 'kind' side: 'z'");
  EXPECT_EQ(data->shape(), (Shape{4, 1, 1, 2, 30, {0}}));
  const std::string file =
      Write("Role,task,t,y,z,kind\ncontext,n,0.5,1,2,b\ntarget,n,3.5,4,5,A\n");
  const auto [context, targets] = data->ReadTasks(file).value().front().data;
  EXPECT_THAT(context.x, ElementsAre(0.5, 0, 1, 0, 0.5, 0, 1, 0));
  EXPECT_THAT(targets.x, ElementsAre(3.5, 1, 0, 0));
  EXPECT_THAT(targets.y, ElementsAre(4));
  const auto error = [&](const std::string& row) {
    return std::string(data->ReadTasks(Write("role,task,t,y,kind\n" + row))
                           .status()
                           .message());
  };
  EXPECT_THAT(error("target,n,1,1,c"),
              HasSubstr("line 2, column 'kind': 'c' is none of"));
  EXPECT_THAT(error("target,n,86400,1,a"),
              HasSubstr("column 't': 86400 is far outside the 0 to 29"));
}

TEST(TableTest, BadInputGetsItsPlaceAndCause) {
  const auto with = [](const std::string& cell) {
    return Rows([=](int task, int t) {
      return task == 1 && t == 2 ? cell : absl::StrCat(t);
    });
  };
  EXPECT_THAT(Error(with("high")),
              HasSubstr("line 34, column 'y': 'high' is not a finite"));
  EXPECT_THAT(Error(with("inf")),
              HasSubstr("line 34, column 'y': 'inf' is not a finite"));
  EXPECT_THAT(Error(with("-999")),
              HasSubstr("line 34, column 'y': -999 is far from"));
  EXPECT_EQ(Error(with("-999"), "missing: -999"), "");
  EXPECT_EQ(Error(with("NA")), "");
  EXPECT_THAT(Error(with("-99.899998")), HasSubstr("-99.9 is far from"));
  EXPECT_EQ(Error(with("-99.899998"), "missing: -99.9"), "");
  EXPECT_EQ(Error(Rows(), "missing: 3"), "");
  EXPECT_THAT(Error(with("1") + "19,9,30,1,-99999,a\n", "covariate: 'z'"),
              HasSubstr("column 'z': -99999 is far from"));
  EXPECT_THAT(Error(with("-1"), "values: AMOUNT"),
              HasSubstr("line 34, column 'y': -1 is not an amount"));
  EXPECT_THAT(Error(Rows([](int, int) { return "3"; })),
              HasSubstr("'y' is constant"));
  EXPECT_THAT(Error("task,t,y\n"), HasSubstr("no rows"));
  EXPECT_THAT(Error("task,t,y\na,1,2\nb,2,3\n"),
              HasSubstr("too few tasks or rows"));
  EXPECT_THAT(Error("task,t,y\na,,2\n"),
              HasSubstr("line 2, column 't': no value"));
  EXPECT_THAT(Error(Rows(), "covariate: 'Y'"), HasSubstr("'y' is named twice"));
  EXPECT_THAT(Error(Rows(), "survey { fingerprint: 1 }"),
              HasSubstr("have changed"));
}

TEST(TableTest, ASimulatorTrainsAndTheTableValidates) {
  std::string text = "t,y,z\n";
  for (int t = 0; t < 40; ++t) {
    absl::StrAppend(&text, t, ",", 30 + t, ",", 70 - t, "\n");
  }
  const TableData options =
      Options(text,
              "output: 'z' simulator { [np.predator_prey] { prey: 1e-6 "
              "predators: 1e-6 } }");
  const auto data =
      CreateTableData(SplitTable::Read(options).value(), options).value();
  EXPECT_LT(std::ranges::max(data->Draw(20, 8, Random(0)).targets.y), 1e-3);
  EXPECT_GT(
      std::ranges::min(data->validation().Draw(20, 8, Random(0)).targets.y),
      20);
}

TEST(TableMarksTest, AMarkIsAGapInAnyCovariate) {
  const TableSurvey survey =
      Survey(Rows() + "19,9,30,1,-99.899998,-999\n",
             "task: 'task' covariate: ['z', 'kind'] missing: [-99.9, -999]");
  EXPECT_TRUE(survey.covariate(0).gaps());
  EXPECT_GT(survey.covariate(0).min(), 0);
  EXPECT_TRUE(survey.covariate(1).gaps());
  EXPECT_THAT(survey.covariate(1).level(), ElementsAre("a", "b"));
}

TEST(TableSurveyTest, TheFingerprintCoversTheSplit) {
  EXPECT_NE(Survey(Rows()).fingerprint(),
            Survey(Rows(), "task: 'task' split_by: 'group'").fingerprint());
}

}  // namespace
}  // namespace np
