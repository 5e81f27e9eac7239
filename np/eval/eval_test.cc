#include <ATen/ops/linspace.h>
#include <ATen/ops/zeros.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "np/core/file.h"
#include "np/eval/evaluate.h"
#include "np/eval/model_store.h"
#include "np/eval/pipeline.h"
#include "np/eval/plugin_list.h"
#include "np/eval/report/summary.h"
#include "np/eval/test_set.h"
#include "np/testing/fixtures.h"

namespace np {
namespace {

using testing::HasSubstr;

constexpr char kSmall[] = R"(
  data { [np.sawtooth] {} }
  test_tasks: 62
  training { tasks: 320 validation_tasks: 16 }
  experiment {
    name: "cnp"
    model { [np.conv_cnp] { network { channels: 8 levels: 3 } } }
    result { name: "cnp" deployment { [np.direct] {} } }
  }
  experiment {
    name: "gp"
    model { [np.exact_gp] { noise_variance: 1 } }
    result { name: "gp" deployment { [np.direct] {} } }
  })";

class EvaluateTest : public testing::Test {
 protected:
  absl::StatusOr<Evaluation> Evaluate(std::string_view change = "") const {
    return np::Evaluate(ConfigFile::Parse("small", kSmall, change).value(),
                        options_);
  }

  double Score(std::string_view change = "") const {
    return Evaluate(change).value().results[0].scores[5].log_likelihood;
  }

  std::filesystem::path ModelPath(const Pipeline& pipeline) const {
    return dir_ / "models" / ModelFileName(pipeline.entries[0].recipe);
  }

  static Pipeline Assemble(std::string_view change = "") {
    return Pipeline::Assemble(
               ConfigFile::Parse("small", kSmall, change).value())
        .value();
  }

  const std::filesystem::path dir_ =
      testing::TempDir() +
      testing::UnitTest::GetInstance()->current_test_info()->name();
  EvalOptions options_ = {.output_dir = dir_, .model_dir = dir_ / "models"};
};

TEST_F(EvaluateTest, ScoresEachContextSizeAlikeAndWritesTheReport) {
  const Evaluation evaluation = Evaluate().value();
  ASSERT_EQ(evaluation.results.size(), 2);
  EXPECT_EQ(evaluation.results[0].training_tasks, 320);
  EXPECT_EQ(evaluation.results[1].training_tasks, 0);
  std::map<int64_t, int> counts;
  for (const TaskScore& score : evaluation.results[0].scores) {
    ++counts[score.context_size];
  }
  EXPECT_THAT(counts,
              testing::AllOf(testing::SizeIs(31),
                             testing::Each(testing::Pair(testing::Le(30), 2))));
  EXPECT_TRUE(exists(dir_ / "results.json") && exists(dir_ / "report.html"));
}

TEST_F(EvaluateTest, TuningScoresTheSameModelOnOtherTasks) {
  const auto first_input = [](std::string_view change) {
    const Pipeline pipeline = Assemble(change);
    return MakeTestSet(pipeline.config, *pipeline.data)
        .value()
        .tasks[0]
        .targets.x[0];
  };
  EXPECT_NE(first_input("tuning: true"), first_input(""));
  EXPECT_EQ(ModelPath(Assemble("tuning: true")), ModelPath(Assemble()));

  const Evaluation both = Evaluate(R"(only: "gp" sweep {
      variant { name: "test" } variant { name: "tuning" change { tuning: true } } })")
                              .value();
  EXPECT_NE(both.results.at(0).scores[0].log_likelihood,
            both.results.at(1).scores[0].log_likelihood);

  options_.test_tasks = "tasks.csv";
  EXPECT_THAT(Evaluate("tuning: true").status().message(),
              HasSubstr("takes no file"));
}

TEST(MakeTestSet, ForTuningDrawsFromTheValidationPart) {
  struct Constant : DataSet {
    Shape shape() const override { return {}; }
    TaskData Draw(int64_t /*context*/, int64_t /*targets*/,
                  Random /*random*/) const override {
      return {{}, {{0}, {0}, {held_out == nullptr ? 1.0 : 0.0}}};
    }
    const DataSet& validation() const override { return *held_out; }
    const DataSet* held_out = nullptr;
  };
  const Constant held_out;
  Constant all;
  all.held_out = &held_out;
  Config config;
  EXPECT_EQ(MakeTestSet(config, all).value().tasks[0].targets.y[0], 0);
  config.set_tuning(true);
  EXPECT_EQ(MakeTestSet(config, all).value().tasks[0].targets.y[0], 1);
}

TEST_F(EvaluateTest, DrawsAChainAtTheTargetsIfLayersPredictOnlyThere) {
  const Evaluation evaluation = Evaluate(R"(
    only: "cnp"
    experiment {
      name: "cnp"
      model { [np.ar_dnp] { predict_clean: true base { [np.trivial] {} } } }
      result { name: "cnp" deployment { [np.denoising] { model_chains: 1 noising_chains: 1 } } }
    })")
                                    .value();
  ASSERT_FALSE(evaluation.chains.empty());
  const ChainPicture& chain = evaluation.chains[0];
  EXPECT_EQ(chain.grid, chain.layers[0].sample.x);
  EXPECT_TRUE(std::ranges::is_sorted(chain.grid));
}

TEST_F(EvaluateTest, UsesAStoredModelOnlyForItsOwnRecipe) {
  const double trained = Score();
  const Pipeline pipeline = Assemble();
  const Model& untrained = *pipeline.entries[0].model;

  ASSERT_EQ(
      SaveModel(ModelPath(pipeline), pipeline.entries[0].recipe, untrained),
      absl::OkStatus());
  EXPECT_LT(Score(), trained);
  options_.retrain = true;
  EXPECT_EQ(Score(), trained);

  // The right name is not enough.
  options_.retrain = false;
  ASSERT_EQ(SaveModel(ModelPath(pipeline),
                      Assemble("seed: 1").entries[0].recipe, untrained),
            absl::OkStatus());
  EXPECT_EQ(Score(), trained);

  EXPECT_GT(Score("training { tasks: 1600 }"), trained);
}

TEST_F(EvaluateTest, ADivergedRunLeavesTheStoredModel) {
  const char* change = "training { learning_rate: 1e6 }";
  const Pipeline pipeline = Assemble(change);
  ASSERT_EQ(WriteFileAtomically(ModelPath(pipeline), "earlier"),
            absl::OkStatus());
  options_.retrain = true;
  EXPECT_THAT(Evaluate(change).status().message(),
              HasSubstr("training cnp stopped at step"));
  EXPECT_EQ(ReadFile(ModelPath(pipeline), 100).value(), "earlier");
}

TEST_F(EvaluateTest, ScoresATaskFileByTheClosedForm) {
  options_.only = {"gp"};
  options_.test_tasks = dir_ / "tasks.csv";
  ASSERT_EQ(WriteFileAtomically(options_.test_tasks,
                                "task,role,x,y\n"
                                "a,target,0,2\na,target,100,0\n"
                                "b,context,0,2\nb,target,0,1\n"),
            absl::OkStatus());
  const Result result = Evaluate().value().results.at(0);
  EXPECT_NEAR(result.scores[0].log_likelihood, -0.5 * std::log(4 * M_PI) - 0.5,
              1e-12);
  EXPECT_NEAR(result.scores[1].log_likelihood, -0.5 * std::log(3 * M_PI),
              1e-12);
  EXPECT_EQ(result.scores[1].context_size, 1);
  EXPECT_FALSE(exists(dir_ / "models"));
}

TEST_F(EvaluateTest, ChecksNamesBeforeAnyWork) {
  options_.only = {"cnp", "gnp"};
  EXPECT_EQ(Evaluate().status().message(),
            "the config has no result \"gnp\". Valid names: cnp, gp");
  EXPECT_FALSE(exists(dir_));
}

TEST_F(EvaluateTest, NamesARefusedTaskBeforeTrainingAndKeepsEarlierResults) {
  const char* finite =
      "experiment { name: 'cnp' model { [np.conv_cnp] { network { domain { "
      "lower: -2 upper: 2 } } } } }";
  const char* message =
      "cnp cannot predict the task \"b\": the input 3 is outside the model's "
      "domain [-2, 2]";
  ASSERT_TRUE(Evaluate(finite).ok());
  const std::string resolved =
      ReadFile(dir_ / "resolved.pbtxt", 1 << 20).value();
  options_.test_tasks = dir_ / "tasks.csv";
  ASSERT_EQ(WriteFileAtomically(options_.test_tasks,
                                "task,role,x,y\na,target,0,0\nb,target,3,0\n"),
            absl::OkStatus());
  EXPECT_EQ(Evaluate(finite).status().message(), message);
  EXPECT_EQ(Evaluate(std::string(finite) + "seed: 1").status().message(),
            message);
  EXPECT_EQ(std::ranges::distance(
                std::filesystem::directory_iterator(dir_ / "models")),
            1);
  EXPECT_EQ(ReadFile(dir_ / "resolved.pbtxt", 1 << 20).value(), resolved);
}

TEST_F(EvaluateTest, ASweepTrainsEachModelOnceAndOnlyIfItIsNotStored) {
  const auto trainings = [this](const std::string& values) {
    testing::internal::CaptureStderr();
    EXPECT_EQ(Evaluate("sweep { field: 'channels' value: " + values +
                       " } sweep { field: 'test_tasks' value: [2, 3] }")
                  .status(),
              absl::OkStatus());
    const std::vector<std::string> parts =
        absl::StrSplit(testing::internal::GetCapturedStderr(), "Training ");
    return parts.size() - 1;
  };
  EXPECT_EQ(trainings("[2, 3]"), 2);
  EXPECT_EQ(trainings("[2, 3, 4]"), 1);
}

TEST_F(EvaluateTest, SeedsAreAveragedAndJobsGiveTheWeightsOfOneThread) {
  options_.threads = 1;
  const Result alone = Evaluate("seeds: 2").value().results[0];
  ASSERT_EQ(alone.by_seed.size(), 2);
  EXPECT_NE(alone.by_seed[0], alone.by_seed[1]);
  EXPECT_NEAR(Summarize(alone).log_likelihood,
              (alone.by_seed[0] + alone.by_seed[1]) / 2, 1e-12);
  options_.threads = options_.jobs = 2;
  options_.retrain = true;
  EXPECT_EQ(Evaluate("seeds: 2").value().results[0].by_seed, alone.by_seed);
}

TEST_F(EvaluateTest, CountsThePassesOfEachDeployment) {
  const Evaluation evaluation = Evaluate(R"(
    test_tasks: 3 sizes { targets: 7 } only: ["gp", "ar", "dnp"]
    experiment { name: "gp" result { name: "ar" deployment { [np.autoregressive] {} } } }
    experiment {
      name: "dnp"
      model { [np.ar_dnp] { layers: 3 base { [np.exact_gp] { noise_variance: 1 } } } }
      result { name: "dnp" deployment { [np.denoising] { model_chains: 4 noising_chains: 1 } } }
    })")
                                    .value();
  EXPECT_EQ(evaluation.results[0].passes, 1);
  EXPECT_EQ(evaluation.results[1].passes, 7);
  EXPECT_EQ(evaluation.results[2].passes, 1 + 5 * 2);
  ASSERT_EQ(evaluation.noise.size(), 1);
  EXPECT_NEAR(evaluation.noise[0].variances.at(2), 0.02, 1e-12);
  EXPECT_EQ(evaluation.tasks.at(0).levels.size(), 3);
}

TEST_F(EvaluateTest, TestDataChangesTheTasksAndNotTheModel) {
  constexpr char kFar[] =
      "test_data { [np.sawtooth] { layout { target_shift: 400 } } }";
  EXPECT_EQ(ModelPath(Assemble(kFar)), ModelPath(Assemble()));
  // So far from its context the GP gives its prior, N(0, 1 + 1), to each
  // target.
  const Result far = Evaluate(std::string(kFar) + R"(only: "gp" test_tasks: 500
      experiment { name: "gp" model { [np.exact_gp] { diagonal: true } } })")
                         .value()
                         .results[0];
  EXPECT_NEAR(Summarize(far).log_likelihood,
              -0.5 * std::log(4 * M_PI) - 1.0 / 12, 0.002);
  EXPECT_THAT(
      Evaluate("test_data { [np.sawtooth] { layout { input_dims: 2 } } }")
          .status()
          .message(),
      HasSubstr("test_data has other numbers"));
  EXPECT_THAT(Evaluate("test_data { [np.sawtooth] { min_frequency: 0 } }")
                  .status()
                  .message(),
              HasSubstr("min_frequency is 0"));
}

// The talk's table, and closed forms for one input.
TEST_F(EvaluateTest, TheDiagonalGpHasThePublishedKl) {
  options_.only = {"exact_gp", "diagonal_gp"};
  const auto run = [this](const char* path, const char* change) {
    return np::Evaluate(ConfigFile::Read(path, change).value(), options_)
        .value()
        .results;
  };
  const std::vector<Result> line = run("configs/talk/eq_1d.pbtxt", "");
  EXPECT_NEAR(Summarize(line[0]).log_likelihood, -0.250, 0.01);
  EXPECT_EQ(SummarizeKl(line[0], line)->log_likelihood, 0);
  EXPECT_NEAR(SummarizeKl(line[1], line)->log_likelihood, 0.417, 0.01);
  const std::vector<Result> plane =
      run("configs/talk/eq_2d.pbtxt", "test_tasks: 244");
  EXPECT_NEAR(SummarizeKl(plane[1], plane)->log_likelihood, 0.40, 0.02);
}

TEST(Reference, GivesEachOptionsCommentDefaultAndLimits) {
  EXPECT_THAT(
      ListPlugins(),
      testing::AllOf(
          HasSubstr("{ components: 4 } }\n[np.gaussian_mixture] {  # "
                    "GaussianMixture\n  components: 4  # 1 to 256\n}"),
          HasSubstr("  # An odd number of cells.\n    kernel: 5  # 3 to 15\n"),
          HasSubstr("order: RANDOM  # RANDOM, GIVEN, LEFT_TO_RIGHT\n"),
          HasSubstr("head { [np.diagonal] {} }  # any HeadConfig\n")));
}

Pipeline ShippedSawtooth() {
  Pipeline pipeline =
      Pipeline::Assemble(
          ConfigFile::Read("configs/sawtooth_ardnp.pbtxt").value())
          .value();
  for (const Pipeline::Entry& entry : pipeline.entries) {
    const std::string path = "configs/models/" + ModelFileName(entry.recipe);
    EXPECT_TRUE(LoadModel(path, entry.recipe, *entry.model).value()) << path;
  }
  return pipeline;
}

TEST(ShippedModels, TheArDnpsDensityOfOneTargetIntegratesToOne) {
  const Pipeline pipeline = ShippedSawtooth();
  constexpr int kSteps = 2001;
  const TaskData data = pipeline.data->Draw(3, 1, Random(0));
  const Task one = Batch({&data, 1}, 1);
  const at::Tensor same = at::zeros({kSteps}, at::kLong);
  const at::Tensor grid =
      at::linspace(-7.5, 8.5, kSteps, at::kDouble).unsqueeze(1);
  const at::Tensor log_densities =
      MakeDeployment("[np.denoising] { model_chains: 8 noising_chains: 8 }")
          ->LogLikelihood(*pipeline.entries[0].model,
                          {one.context.Select(same),
                           {one.targets.inputs.Select(same), grid}},
                          MakeStreams(kSteps));
  EXPECT_NEAR(log_densities.exp().sum().item<double>() * 16 / (kSteps - 1), 1,
              0.05);
}

}  // namespace
}  // namespace np
