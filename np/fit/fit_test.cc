#include "np/fit/fit.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <numbers>
#include <numeric>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "np/core/file.h"
#include "np/core/model_file.h"
#include "np/eval/config_file.h"
#include "np/eval/evaluate.h"
#include "np/eval/report/summary.h"
#include "np/fit/accuracy.h"
#include "np/fit/predict.h"
#include "np/fit/suggest.h"
#include "np/io/numbers.h"
#include "np/testing/fixtures.h"

namespace np {
namespace {

namespace fs = std::filesystem;
using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pointwise;
using Values = std::vector<double>;

fs::path Write(const std::string& name, const std::string& text) {
  fs::path path = testing::TempDir() + name;
  std::ofstream(path) << text;
  return path;
}

// Random waves, plus an offset that belongs to each input, in a given unit.
fs::path Waves(double unit) {
  std::string text = "task,t,y\n";
  for (int task = 0; task < 80; ++task) {
    Random random(task);
    const double phase = random.Uniform(0, 2 * std::numbers::pi);
    for (int t = 0; t < 20; ++t) {
      const double y = std::sin(t / 3.0 + phase) +
                       Random(1000 + t).Uniform(-0.5, 0.5) +
                       random.Uniform(-0.1, 0.1);
      absl::StrAppendFormat(&text, "%d,%.12g,%.12g\n", task, t * unit,
                            y * unit);
    }
  }
  return Write(absl::StrFormat("waves%g.csv", unit), text);
}

absl::StatusOr<Evaluation> FitTo(const fs::path& data,
                                 const std::string& folder,
                                 const std::string& only, int steps) {
  Config config;
  TableData& columns = *config.mutable_data()->MutableExtension(table);
  columns.set_path(data.string());
  columns.add_task("task");
  columns.add_input("t");
  columns.add_output("y");
  return Fit(config, {.output_dir = testing::TempDir() + folder,
                      .steps = steps,
                      .only = {only}});
}

double ScoreOf(const Evaluation& evaluation, const std::string& name) {
  return Summarize(*std::ranges::find(evaluation.results, name, &Result::name))
      .log_likelihood;
}

std::vector<Column> Columns(const FittedModel& fitted, const Query& query,
                            const Request& request) {
  return AsColumns(fitted, request, Predict(fitted, query, request).value());
}

class FitTest : public testing::Test {
 protected:
  static const Evaluation& Fitted() {
    static const auto& evaluation =
        *new Evaluation(FitTo(Waves(1), "fit", "site_network", 300).value());
    return evaluation;
  }

  static FittedModel Load(const std::string& folder = "fit") {
    Fitted();
    return FittedModel::Load(testing::TempDir() + folder + "/model.safetensors")
        .value();
  }

  static Query Ask(const FittedModel& fitted, const std::string& context,
                   const std::string& targets) {
    return Query::Read(fitted, Write("context.csv", "task,t,y\n" + context),
                       Write("targets.csv", "task,t,y\n" + targets))
        .value();
  }

  // The mean, the deviation, three quantiles and then the samples.
  static std::vector<Values> Answer(const FittedModel& fitted,
                                    const std::string& context,
                                    const std::string& targets,
                                    int samples = 0) {
    const Query query = Ask(fitted, context, targets);
    const Table table = {
        .rows = query.table.rows,
        .columns = Columns(fitted, query, {.samples = samples})};
    std::vector<size_t> all(table.columns.size());
    std::ranges::iota(all, 0);
    return ParseNumbers(table, all).value();
  }
};

TEST_F(FitTest, KeepsTheNetworkThatLearnsTheSites) {
  EXPECT_EQ(Fitted().kept, "site_network");
  EXPECT_GT(ScoreOf(Fitted(), "gp"), ScoreOf(Fitted(), "constant") + 0.3);
  EXPECT_GT(ScoreOf(Fitted(), "site_network"), ScoreOf(Fitted(), "gp") + 0.5);
}

TEST_F(FitTest, KeepsTheGpFromANetworkThatIsNoBetter) {
  EXPECT_EQ(FitTo(Waves(1), "short", "conv_network", 20)->kept, "gp");
}

TEST_F(FitTest, EvalRepeatsItFromTheConfig) {
  const double expected = ScoreOf(Fitted(), "gp");
  const fs::path folder = testing::TempDir() + "again";
  const Evaluation again =
      Evaluate(
          ConfigFile::Read(testing::TempDir() + "fit/config.pbtxt").value(),
          {.output_dir = folder, .model_dir = folder, .only = {"gp"}})
          .value();
  EXPECT_EQ(ScoreOf(again, "gp"), expected);
}

TEST_F(FitTest, AnotherUnitOnlyShiftsTheScores) {
  const Evaluation small =
      FitTo(Waves(1.0 / (1 << 30)), "small", "gp", 300).value();
  for (const char* name : {"constant", "gp"}) {
    EXPECT_NEAR(ScoreOf(small, name),
                ScoreOf(Fitted(), name) + 30 * std::numbers::ln2, 0.01);
  }
}

TEST_F(FitTest, AFailureLeavesTheEarlierFiles) {
  Fitted();
  const fs::path model = testing::TempDir() + "fit/model.safetensors";
  const std::string before = ReadFile(model, 1 << 24).value();
  EXPECT_THAT(FitTo(Waves(1), "fit", "cnn", 10).status().message(),
              HasSubstr("no model 'cnn'"));
  EXPECT_FALSE(
      FitTo(Write("bad.csv", "task,t,y\n1,2,x\n"), "fit", "gp", 10).ok());
  EXPECT_EQ(ReadFile(model, 1 << 24).value(), before);
}

TEST_F(FitTest, SummariesDoNotDependOnOtherRows) {
  const FittedModel fitted = Load();
  const auto alone = Answer(fitted, "a,2,0.5\na,9,-1\n", "a,5,\n");
  const auto among = Answer(fitted, "b,4,2\na,9,-1\na,3,\na,2,0.5\n",
                            "b,1\na,6,0\na,5,3\na,40\n");
  for (int i = 0; i < 5; ++i) EXPECT_NEAR(among[i][2], alone[i][0], 1e-6);
  EXPECT_GT(std::abs(among[0][1] - among[0][2]), 1e-3);
}

TEST_F(FitTest, TheLikelihoodIsADensityWithThePrintedMoments) {
  const FittedModel fitted = Load();
  double mass = 0;
  double mean = 0;
  constexpr double kStep = 0.02;
  for (int i = -150; i <= 150; ++i) {
    const Query query =
        Ask(fitted, "a,2,0.5\n", absl::StrFormat("a,5,%g\na,6,\n", i * kStep));
    const double density =
        std::exp(*Predict(fitted, query, {})->log_likelihood);
    mass += density * kStep;
    mean += density * kStep * i * kStep;
  }
  EXPECT_NEAR(mass, 1, 0.01);
  EXPECT_NEAR(mean, Answer(fitted, "a,2,0.5\n", "a,5\n")[0][0], 0.02);
}

TEST_F(FitTest, SamplesAreJoint) {
  constexpr int kSamples = 400;
  const auto columns = Answer(Load(), "", "a,5\na,6\n", kSamples);
  double correlation = 0;
  for (int s = 5; s < 5 + kSamples; ++s) {
    correlation += (columns[s][0] - columns[0][0]) / columns[1][0] *
                   (columns[s][1] - columns[0][1]) / columns[1][1] / kSamples;
  }
  EXPECT_NEAR(correlation, std::cos(1 / 3.0), 0.25);
}

TEST_F(FitTest, SuggestsASensorForEachClusterThatLacksOne) {
  ASSERT_TRUE(FitTo(Waves(1), "gp", "gp", 100).ok());
  const FittedModel fitted = Load("gp");
  const Query query =
      Ask(fitted, "a,1,0\na,1.1,0\n", "a,1\na,30\na,30.2\na,30.4\na,60\n");
  const fs::path sites = Write("sites.csv", "t\n1\n60\n45\n30.2\n30.2\n");
  const Suggestions found = Suggest(fitted, query, sites, 2).value();
  EXPECT_THAT(ParseNumbers(found.sites, {0}).value()[0], ElementsAre(30.2, 60));
  EXPECT_THAT(Suggest(fitted, query, sites, 5).status().message(),
              HasSubstr("4 different sites"));
}

// For N(0, s^2), the CRPS of y is s (z (2 Phi(z) - 1) + 2 phi(z) - 1 /
// sqrt(pi)).
TEST(AccuracyTest, AgreesWithTheClosedForms) {
  const double s = std::sqrt(std::numbers::ln2);
  const TestSet set = {.tasks = {{{}, {{0, 0}, {0, 0}, {s, -3 * s}}}}};
  const Accuracy accuracy =
      MeasureAccuracy(*MakeModel("[np.trivial] {}"), set, {"y"}).front();
  EXPECT_NEAR(accuracy.rmse, s * std::sqrt(5), 1e-9);
  EXPECT_NEAR(accuracy.crps, s * (0.602441 + 2.436575) / 2, 0.01);
  EXPECT_EQ(accuracy.coverage, 0.5);
}

TEST(AccuracyTest, ACorrectSpikeIsCalibrated) {
  const TestSet set = {.tasks = {{{}, {{0, 0}, {0, 0}, {0, 1}}}}};
  const Accuracy accuracy =
      MeasureAccuracy(*MakeModel("[np.trivial] { head { [np.bernoulli] {} } }"),
                      set, {"y"})
          .front();
  EXPECT_THAT(accuracy.calibration.y,
              Pointwise(DoubleNear(1e-9), accuracy.calibration.x));
}

// Every release must open this file, and predict what the first did.
TEST(FormatTest, OpensAModelOfVersion1) {
  const FittedModel fitted =
      FittedModel::Load("np/fit/testdata/version_1.safetensors").value();
  const Query query =
      Query::Read(fitted, "examples/known.csv", "examples/asked.csv").value();
  const Table table = {.rows = 6, .columns = Columns(fitted, query, {})};
  EXPECT_THAT(
      ParseNumbers(table, {0, 1}).value(),
      ElementsAre(
          Pointwise(DoubleNear(1e-4), Values{21.95878, 20.93278, 20.57764,
                                             20.84171, 21.50273, 22.63085}),
          Pointwise(DoubleNear(1e-4), Values{0.41563, 0.59611, 0.71420, 0.75858,
                                             0.75507, 0.72093})));
}

TEST(FormatTest, NamesWhatIsWrongWithAModelsConfig) {
  const auto error = [](const std::string& config) {
    const fs::path path = testing::TempDir() + "odd.safetensors";
    EXPECT_EQ(WriteModelFile(path, {config}), absl::OkStatus());
    return std::string(FittedModel::Load(path).status().message());
  };
  EXPECT_THAT(
      error("seed: 1\nfuture: 2"),
      HasSubstr(
          "odd.safetensors has a config that this release cannot read, at line "
          "2: Message type \"np.Recipe\" has no field named \"future\""));
  std::string deep = "model {";
  for (int i = 0; i < 100'000; ++i) deep += "[np.scaled] { base {";
  EXPECT_THAT(error(deep), HasSubstr("too deep"));
}

TEST(ExamplesTest, EachIsAConfigForFit) {
  int count = 0;
  for (const auto& entry : fs::directory_iterator("examples")) {
    if (entry.path().extension() != ".pbtxt") continue;
    ++count;
    Config config = ConfigText::Read(entry.path()).value().config;
    config.mutable_data()->MutableExtension(table)->set_path("absent.csv");
    EXPECT_THAT(Fit(config, {}).status().message(),
                HasSubstr("cannot read absent.csv"));
  }
  EXPECT_GE(count, 5);
}

}  // namespace
}  // namespace np
