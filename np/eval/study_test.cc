#include "np/eval/study.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/status_macros.h"
#include "np/core/file.h"
#include "np/eval/model_store.h"

namespace np {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::Field;
using testing::HasSubstr;

constexpr char kBase[] = R"(data { [np.sawtooth] {} }
experiment {
  name: "gp"
  model { [np.exact_gp] {} }
  result { name: "gp" deployment { [np.direct] {} } }
}
experiment {
  name: "dnp"
  model { [np.ar_dnp] {
    base { [np.conv_cnp] { network { channels: 2 } } }
  } }
  result { name: "few" deployment { [np.denoising] {} } }
}
expected { name: "gp" log_likelihood: 1 }
)";

class StudyTest : public testing::Test {
 protected:
  void Write(const std::string& name, const std::string& text) const {
    ASSERT_EQ(WriteFileAtomically(dir_ / name, text), absl::OkStatus());
  }

  // `text` starts on line 2 of top.pbtxt.
  absl::StatusOr<Study> Assemble(
      const std::string& text, std::string_view change = "",
      const std::vector<std::string>& only = {}) const {
    Write("shared/base.pbtxt", kBase);
    Write("top.pbtxt", "base: 'shared/base.pbtxt'\n" + text);
    ABSL_ASSIGN_OR_RETURN(const ConfigFile file,
                          ConfigFile::Read(dir_ / "top.pbtxt", change));
    return Study::Assemble(file, only);
  }

  std::string Fault(const std::string& text) const {
    return std::string(Assemble(text).status().message());
  }

  const std::filesystem::path dir_ =
      testing::TempDir() +
      testing::UnitTest::GetInstance()->current_test_info()->name();
};

std::vector<std::string> Names(const Study& study) {
  std::vector<std::string> names;
  for (const Study::Group& group : study.groups) {
    for (const Study::Row& row : group.rows) names.push_back(row.name());
  }
  return names;
}

TEST_F(StudyTest, ABaseGivesAllButItsExpectedScores) {
  const Study study = Assemble("test_tasks: 7 only: 'few'").value();
  EXPECT_THAT(Names(study), ElementsAre("few"));
  EXPECT_EQ(study.config.test_tasks(), 7);
  EXPECT_EQ(study.config.expected_size(), 0);
  EXPECT_FALSE(study.config.has_base());
}

TEST_F(StudyTest, AFaultIsPlacedInTheFileThatHoldsIt) {
  EXPECT_THAT(
      Fault(
          "\nexperiment { name: 'dnp'\n model { [np.ar_dnp] { layers: 0 } } }"),
      EndsWith("top.pbtxt:4: layers is 0, but must be between 1 and 32"));
  EXPECT_THAT(Fault("experiment { name: 'dnp' model { [np.exact_gp] {} } }"),
              HasSubstr("base.pbtxt:12: [np.denoising] does not suit"));
  EXPECT_THAT(Fault("sweep { field: 'channels' value: [1, 0] }"),
              HasSubstr("base.pbtxt:10 with channels=0: channels is 0"));
}

TEST_F(StudyTest, MissingAndCircularBasesAreRefused) {
  Write("a.pbtxt", "base: 'b.pbtxt'");
  EXPECT_THAT(
      ConfigFile::Read(dir_ / "a.pbtxt").status().message(),
      testing::AllOf(HasSubstr("cannot read"), HasSubstr("the base of")));
  Write("b.pbtxt", "base: 'a.pbtxt'");
  EXPECT_THAT(ConfigFile::Read(dir_ / "a.pbtxt").status().message(),
              HasSubstr("form a circle"));
}

TEST_F(StudyTest, SweepsCombineAndShareWhatTheyLeaveAlone) {
  const Study study = Assemble(R"(
    sweep { field: 'layers' value: [2, 3] }
    sweep { label: 'S' field: ['model_chains', 'few.noising_chains'] value: [1, 1e6] })")
                          .value();
  EXPECT_THAT(Names(study),
              ElementsAre("gp", "few/layers=2/S=1", "few/layers=2/S=1000000",
                          "few/layers=3/S=1", "few/layers=3/S=1000000"));
  ASSERT_EQ(study.groups.size(), 1);
  EXPECT_THAT(Study::Entries(study.groups[0]),
              ElementsAre(Field(&Pipeline::Entry::name, "gp"),
                          Field(&Pipeline::Entry::name, "dnp/layers=2"),
                          Field(&Pipeline::Entry::name, "dnp/layers=3")));
  const Study::Row& last = study.groups[0].rows.back();
  EXPECT_EQ(last.entries[0]->model->denoiser()->levels(), 3);
  EXPECT_EQ(last.deployment->Describe(),
            "combined estimator, S = 1000000 + 1000000");

  const Study again =
      Study::Assemble(
          ConfigFile::Parse("resolved", ToText(study.config)).value())
          .value();
  EXPECT_EQ(Names(again), Names(study));
  EXPECT_EQ(ToText(again.groups[0].rows.back().entries[0]->recipe),
            ToText(last.entries[0]->recipe));
}

TEST_F(StudyTest, TasksHaveOneTruth) {
  EXPECT_THAT(
      Fault("experiment { name: 'gp' result { name: 'gp' truth: true } }"
            "sweep { field: 'length_scale' value: [1, 2] }"),
      HasSubstr("gp/length_scale=1 and gp/length_scale=2 are both"));
}

TEST_F(StudyTest, VariantsOfTheDataAreScoredApart) {
  const Study study = Assemble(R"(sweep {
    variant { name: 'saw' }
    variant { name: 'square' change { data { [np.square_wave] {} } } } })")
                          .value();
  EXPECT_EQ(study.groups.size(), 2);
  EXPECT_THAT(Names(study),
              ElementsAre("gp/saw", "few/saw", "gp/square", "few/square"));
}

TEST_F(StudyTest, ANameKeepsASweepUnlessNoneOfItsSettingsMatter) {
  const Study study = Assemble(R"(only: 'few'
    sweep { field: 'layers' value: [2, 3] }
    sweep {
      variant { name: 'free' }
      variant { name: 'two' change { experiment { name: 'dnp' model { [np.ar_dnp] { layers: 2 } } } } }
    })")
                          .value();
  EXPECT_THAT(Names(study),
              ElementsAre("few/layers=2/free", "few/layers=2/two",
                          "few/layers=3/free", "few/layers=3/two"));
  EXPECT_EQ(Study::Entries(study.groups[0]).size(), 2);
}

TEST_F(StudyTest, ANameThatAChangeUsesTwiceIsRefusedAndNotMerged) {
  const std::string twice =
      "experiment { name: 'gp' } experiment { name: 'gp' }";
  EXPECT_THAT(Fault(twice),
              EndsWith("top.pbtxt:2: the name \"gp\" is used twice"));
  EXPECT_THAT(Fault("sweep { variant { name: 'a' change { " + twice + " } } }"),
              EndsWith("used twice"));
  EXPECT_EQ(Assemble("", twice).status().message(),
            "--override:1: the name \"gp\" is used twice");
}

TEST_F(StudyTest, AnInheritedOnlyDoesNotHideNewResults) {
  EXPECT_THAT(Names(Assemble("only: 'few'",
                             "experiment { name: 'gp' result { name: 'new' "
                             "deployment { [np.direct] {} } } }")
                        .value()),
              ElementsAre("new", "few"));
}

TEST_F(StudyTest, SeedsRepeatTrainingButNotTheTestTasks) {
  const Study study = Assemble("seed: 5 seeds: 3").value();
  ASSERT_EQ(study.groups.size(), 1);
  EXPECT_EQ(study.groups[0].rows[0].entries.size(), 1);
  const auto& entries = study.groups[0].rows[1].entries;
  ASSERT_EQ(entries.size(), 3);
  EXPECT_EQ(entries[2]->recipe.seed(), 7);
  EXPECT_FALSE(
      entries[2]
          ->model->Parameters()
          .at("base.final.weight")
          .equal(entries[0]->model->Parameters().at("base.final.weight")));
}

TEST_F(StudyTest, OnlyTakesASeriesOrAFullName) {
  const auto only = [this](const std::string& name) {
    return Assemble("only: 'gp' sweep { field: 'layers' value: [2, 3] }", "",
                    {name});
  };
  EXPECT_THAT(only("x").status().message(),
              EndsWith("Valid names: gp, few, few/layers=2, few/layers=3"));
  EXPECT_THAT(Names(only("few").value()),
              ElementsAre("few/layers=2", "few/layers=3"));
  EXPECT_THAT(Names(only("few/layers=3").value()), ElementsAre("few/layers=3"));
  EXPECT_THAT(only("few").value().config.only(), ElementsAre("few"));
}

TEST_F(StudyTest, BadSweepsAreRefusedByLine) {
  for (const auto& [sweep, message] :
       std::vector<std::pair<std::string, std::string>>{
           {"field: 'layer' value: 1", "the config has no number \"layer\""},
           {"field: 'targets' value: 1",
            "\"targets\" could be any of experiment.training_sizes.targets, "
            "sizes.targets"},
           {"field: 'layers' value: 2.5",
            "layers is of the type int32, and cannot be 2.5"},
           {"field: 'layers' value: [2, 2]",
            "the sweep has \"layers=2\" twice"},
           {"field: 'layers'",
            "a sweep needs either fields and values, or variants"},
           {"field: 'layers' variant { name: 'a' }", "a sweep needs either"},
           {"", "a sweep needs either"},
           {"field: 'layers' value: [2, 3] } sweep { field: 'dnp.layers' "
            "value: 2",
            "this sweep changes no result"},
           {"field: 'layers' value: [2, 3] } sweep { label: 'layers' field: "
            "'channels' value: 2",
            "two sweeps have the label \"layers\""},
           {"variant {}", "Variant needs the field \"name\""},
           {"variant { name: 'a' change { sweep {} } }",
            "the variant \"a\" cannot change"}}) {
    EXPECT_THAT(Fault("sweep { " + sweep + " }"),
                HasSubstr("top.pbtxt:2: " + message));
  }
  EXPECT_THAT(
      Fault("sweep { field: 'seeds' value: [95, 96, 97, 98, 99, 100] }"),
      HasSubstr("more than 512 combinations"));
  std::string many = "seeds: 0";
  for (int i = 0; i < 100; ++i) {
    many += " sweep { variant { name: 'a' } variant { name: 'b' } }";
  }
  EXPECT_THAT(Fault(many), HasSubstr("more than 512 combinations"));
}

TEST_F(StudyTest, AuxiliaryPointsAreAddedToTheTrainingTargets) {
  const std::string text = R"(experiment { name: 'dnp'
    model { [np.ar_dnp] { auxiliary { points: 20 } } }
    result { name: 'few' deployment { [np.denoising] { noising_chains: 0 } } } )";
  EXPECT_EQ(Assemble(text + "}")
                .value()
                .groups[0]
                .rows[1]
                .entries[0]
                ->recipe.sizes()
                .targets(),
            70);
  EXPECT_THAT(Fault(text + "training_sizes { targets: 20 } }"),
              HasSubstr("must exceed the 20 auxiliary"));
}

TEST(ShippedConfigs, AllAssembleAlsoWithTheThesisRecipe) {
  constexpr char kThesisRecipe[] =
      "training { tasks: 8192000 batch_size: 16 learning_rate: 3e-4 "
      "warm_up_steps: 0 decay_fraction: 0 max_gradient_norm: inf validations: "
      "500 }";
  int count = 0;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator("configs")) {
    const std::filesystem::path& path = entry.path();
    if (path.extension() != ".pbtxt") continue;
    ++count;
    for (const char* change : {"", kThesisRecipe}) {
      const auto file = ConfigFile::Read(path, change);
      ASSERT_EQ(file.status(), absl::OkStatus());
      EXPECT_EQ(Study::Assemble(*file).status(), absl::OkStatus());
    }
  }
  EXPECT_GT(count, 15);
}

TEST(ShippedConfigs, TheCheckedResultsUseEveryShippedModelAndNeedNoOther) {
  std::vector<std::string> needed;
  for (const auto& [name, change] :
       {std::pair<std::string, std::string>{"sawtooth_ardnp", ""},
        {"square_ardnp", ""},
        {"gp_ardnp", ""},
        {"records/sawtooth", ""},
        {"records/square", ""},
        {"records/gp", ""},
        {"records/mixture", ""},
        {"talk/eq_1d", "only: 'conv_cnp'"},
        {"talk/sawtooth_1d", "only: 'conv_cnp'"},
        {"talk/mixture_1d", "only: 'conv_cnp'"}}) {
    const Study study =
        Study::Assemble(
            ConfigFile::Read("configs/" + name + ".pbtxt", change).value())
            .value();
    for (const Pipeline::Entry* entry : Study::Entries(study.groups[0])) {
      if (entry->objective) needed.push_back(ModelFileName(entry->recipe));
    }
  }
  std::vector<std::string> shipped;
  for (const auto& entry :
       std::filesystem::directory_iterator("configs/models")) {
    shipped.push_back(entry.path().filename());
  }
  EXPECT_THAT(shipped, testing::UnorderedElementsAreArray(needed));
}

}  // namespace
}  // namespace np
