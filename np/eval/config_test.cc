#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "absl/status/status_macros.h"
#include "absl/strings/str_replace.h"
#include "np/eval/config_file.h"
#include "np/eval/model_store.h"
#include "np/eval/pipeline.h"

namespace np {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

constexpr char kConfig[] = R"(data { [np.sawtooth] {} }
training { tasks: 100 }
experiment {
  name: "a"
  model {
    [np.conv_cnp] {
      network { channels: 4 }
    }
  }
  result { name: "direct" deployment { [np.direct] {} } }
  result { name: "ar" deployment { [np.autoregressive] {} } }
})";

absl::StatusOr<Pipeline> Assemble(std::string_view text,
                                  std::string_view change = "") {
  ABSL_ASSIGN_OR_RETURN(const ConfigFile file,
                        ConfigFile::Parse("c.pbtxt", text, change));
  return Pipeline::Assemble(file);
}

std::string ErrorWith(std::string_view from, std::string_view to) {
  return std::string(
      Assemble(absl::StrReplaceAll(kConfig, {{from, to}})).status().message());
}

Recipe RecipeWith(std::string_view change) {
  return Assemble(kConfig, change).value().entries[0].recipe;
}

TEST(Config, UnknownNamesListTheValidOnes) {
  EXPECT_THAT(ErrorWith("channels", "chanels"),
              AllOf(StartsWith("c.pbtxt:7: "),
                    HasSubstr("Valid names: bfloat16, channels, domain")));
  EXPECT_THAT(ErrorWith("conv_cnp", "convcnp"),
              AllOf(StartsWith("c.pbtxt:6: "),
                    HasSubstr("[np.conv_cnp], [np.conv_gnp]")));
  EXPECT_THAT(ErrorWith("np.direct", "np.sawtooth"),
              AllOf(StartsWith("c.pbtxt:10: "),
                    HasSubstr("[np.autoregressive], [np.denoising]")));
}

TEST(Config, NumbersOutOfRangeGiveTheRange) {
  EXPECT_EQ(ErrorWith("channels: 4", "channels: 0"),
            "c.pbtxt:7: channels is 0, but must be between 1 and 512");
  EXPECT_THAT(ErrorWith("tasks: 100", "learning_rate: nan"),
              StartsWith("c.pbtxt:2: learning_rate is nan"));
  EXPECT_EQ(ErrorWith("channels: 4", "kernel: 4"),
            "c.pbtxt:5: kernel is 4, but must be odd");
  EXPECT_THAT(ErrorWith("channels: 4", "domain { lower: 0 upper: 0.5 }"),
              HasSubstr("spans 32 cells"));
  EXPECT_THAT(ErrorWith("training", "sizes { min_context: 31 } training"),
              StartsWith("c.pbtxt:2: min_context is 31"));
}

TEST(Config, ASlotTakesExactlyOnePlugin) {
  EXPECT_THAT(
      ErrorWith("[np.direct] {}", ""),
      StartsWith(
          "c.pbtxt:10: a DeploymentConfig takes exactly one plugin, not 0"));
  EXPECT_THAT(
      ErrorWith("[np.direct] {}", "[np.direct] {} [np.denoising] {}"),
      StartsWith(
          "c.pbtxt:10: a DeploymentConfig takes exactly one plugin, not 2"));
}

TEST(Config, PartsMustBePresentDistinctAndSuited) {
  EXPECT_EQ(ErrorWith("name: \"a\"", ""),
            "c.pbtxt:3: Experiment needs the field \"name\"");
  EXPECT_EQ(ErrorWith("\"ar\"", "\"direct\""),
            "c.pbtxt:11: the name \"direct\" is used twice");
  EXPECT_EQ(ErrorWith("np.autoregressive", "np.denoising"),
            "c.pbtxt:11: [np.denoising] does not suit [np.conv_cnp]: it needs "
            "a model with levels of noise");
  EXPECT_THAT(ErrorWith("tasks: 100", "objective { [np.level_likelihood] {} }"),
              HasSubstr("[np.level_likelihood] does not suit"));
}

TEST(Config, HugeSizesAreRefused) {
  EXPECT_EQ(
      ErrorWith("training", "test_tasks: 1000000 training"),
      "c.pbtxt:2: the test tasks have up to 80000000 input coordinates, and "
      "the limit is 30000000");
  EXPECT_THAT(ErrorWith("[np.sawtooth] {} }",
                        "[np.sawtooth] { layout { input_dims: 50 mixing: [1, "
                        "0, 0, 1] } } } test_tasks: 10000"),
              HasSubstr("80000000 input coordinates"));
  EXPECT_THAT(ErrorWith("channels: 4", "domain { lower: 0 upper: 16385 }"),
              HasSubstr("at most 1048576 cells"));
  EXPECT_THAT(
      Assemble(
          kConfig,
          "experiment { name: 'a' model { [np.exact_gp] { variance: 1e9 } } }")
          .status()
          .message(),
      HasSubstr("at most 1e10 times"));
}

TEST(Config, ACommentEndsAtALoneCarriageReturn) {
  const std::string text = absl::StrReplaceAll(
      std::string(kConfig) + "# Few.\ntest_tasks: 3", {{"\n", "\r"}});
  EXPECT_EQ(Assemble(text).value().config.test_tasks(), 3);
}

TEST(Config, DeepNestingIsRefused) {
  std::string text = "experiment { model {";
  for (int i = 0; i < 10'000; ++i) text += "[np.ar_dnp] { base {";
  EXPECT_THAT(Assemble(text).status().message(), HasSubstr("too deep"));
}

TEST(Config, TrainingMeetsTheContextsOfAutoregression) {
  EXPECT_EQ(RecipeWith("").sizes().max_context(), 30 + 49);
  EXPECT_EQ(
      RecipeWith("experiment { name: 'a' training_sizes { max_context: 40 } }")
          .sizes()
          .max_context(),
      40);
  EXPECT_EQ(RecipeWith("experiment { name: 'a' result { name: 'ar' deployment "
                       "{ [np.direct] {} } } }")
                .sizes()
                .max_context(),
            30);
}

TEST(Config, OverridesMergeByNameAndReplacePlugins) {
  EXPECT_THAT(ToText(RecipeWith("experiment { name: 'a' model { [np.conv_cnp] "
                                "{ network { levels: 2 } } } }")),
              AllOf(HasSubstr("levels: 2"), HasSubstr("channels: 4")));
  EXPECT_THAT(ModelFileName(RecipeWith(
                  "experiment { name: 'a' model { [np.conv_gnp] {} } }")),
              StartsWith("conv_gnp-"));
  EXPECT_EQ(RecipeWith("training { tasks: 7 }").training().tasks(), 7);
  EXPECT_THAT(Assemble(kConfig, "training { tasks: 0 }").status().message(),
              StartsWith("--override:1: tasks is 0"));
  EXPECT_THAT(Assemble(kConfig, "task: 0").status().message(),
              StartsWith("--override:1: "));
}

TEST(Config, TheResolvedConfigAssemblesToItself) {
  const std::string resolved = ToText(Assemble(kConfig).value().config);
  EXPECT_THAT(resolved, AllOf(HasSubstr("[np.diagonal]"),
                              HasSubstr("[np.joint_and_marginals]")));
  const Pipeline again = Assemble(resolved).value();
  EXPECT_EQ(ToText(again.config), resolved);
  EXPECT_EQ(ToText(again.entries[0].recipe), ToText(RecipeWith("")));
  EXPECT_EQ(Assemble(resolved, "training { tasks: 7 }")
                .value()
                .entries[0]
                .recipe.training()
                .tasks(),
            7);
}

TEST(ModelFileName, FollowsAllThatDeterminesTheModelAndNothingElse) {
  const std::string name = ModelFileName(RecipeWith(""));
  for (const char* change :
       {"seed: 1", "data { [np.sawtooth] { max_frequency: 5 } }",
        "sizes { targets: 49 }", "training { learning_rate: 0.0020000001 }",
        R"(experiment { name: 'a'
             model { [np.conv_cnp] { head { [np.low_rank] {} } } } })"}) {
    EXPECT_NE(ModelFileName(RecipeWith(change)), name) << change;
  }
  for (const char* change :
       {"title: 'x'", "test_tasks: 5", "training { batch_size: 16 }"}) {
    EXPECT_EQ(ModelFileName(RecipeWith(change)), name) << change;
  }
}

}  // namespace
}  // namespace np
