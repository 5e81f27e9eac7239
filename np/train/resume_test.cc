#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/resource.h>

#include <atomic>
#include <csignal>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "np/core/file.h"
#include "np/core/stop_signals.h"
#include "np/testing/fixtures.h"
#include "np/train/train.h"

namespace np {
namespace {

using testing::HasSubstr;

// Random tasks, and a mishap at one of the draws for training.
class Unlucky : public DataSet {
 public:
  Unlucky(int64_t draw, std::function<void()> mishap)
      : left_(draw), mishap_(std::move(mishap)) {}

  Shape shape() const override { return {}; }
  TaskData Draw(int64_t context, int64_t targets,
                Random random) const override {
    if (--left_ == 0) mishap_();
    return RandomTask({}, context, targets, random);
  }

 private:
  mutable std::atomic<int64_t> left_;
  std::function<void()> mishap_;
};

void Terminate() { std::raise(SIGTERM); }

class ResumeTest : public testing::Test {
 protected:
  // The weights' checksum and each validation, from a model that starts fresh.
  absl::StatusOr<std::vector<double>> Run(
      int64_t draw = 0, std::function<void()> mishap = Terminate) const {
    const auto model = MakeModel(
        "[np.conv_gnp] { rank: 2 network { channels: 8 levels: 2 } }");
    const auto history =
        Train("it",
              Parse<Recipe>("training { tasks: 80 batch_size: 2 "
                            "validation_tasks: 2 warm_up_steps: 5 " +
                            training_ + "}"),
              Unlucky(draw, std::move(mishap)), *DefaultObjective(*model),
              *model, checkpoint_);
    if (!history.ok()) return history.status();
    std::vector<double> outcome(1, Checksum({"", model->Parameters()}));
    for (const Validation& validation : *history) {
      outcome.push_back(validation.value);
    }
    return outcome;
  }

  std::vector<double> Unbroken() const {
    std::vector<double> outcome = Run().value();
    std::filesystem::remove(checkpoint_.path);
    return outcome;
  }

  std::string training_ = "validations: 4";
  Checkpoint checkpoint_ = {
      testing::TempDir() +
      testing::UnitTest::GetInstance()->current_test_info()->name() +
      "/checkpoint"};
};

TEST_F(ResumeTest, ARunThatIsStoppedEveryFewStepsEndsAsAnUnbrokenOne) {
  for (const char* training :
       {"validations: 4", "soap_interval: 4 averaging: 0.3",
        "learning_rate: 0.1 patience: 3"}) {
    training_ = training;
    const std::vector<double> unbroken = Unbroken();
    int stops = 0;
    // Only a run that resumes ever ends.
    while (stops < 40 && absl::IsCancelled(Run(/*draw=*/5).status())) ++stops;
    EXPECT_THAT(stops, testing::AllOf(testing::Gt(2), testing::Lt(40)));
    EXPECT_EQ(Run(/*draw=*/1).value(), unbroken) << training;
    std::filesystem::remove(checkpoint_.path);
  }
}

TEST_F(ResumeTest, AFailedWriteKeepsTheLastCheckpoint) {
  const std::vector<double> unbroken = Unbroken();
  rlimit usual = {};
  getrlimit(RLIMIT_FSIZE, &usual);
  const absl::Status status = Run(/*draw=*/30, [&] {
                                std::signal(SIGXFSZ, SIG_IGN);
                                const rlimit tight = {8'000, usual.rlim_max};
                                setrlimit(RLIMIT_FSIZE, &tight);
                              }).status();
  setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_THAT(status.message(),
              testing::MatchesRegex(".* stopped at step 20 of 40: cannot write "
                                    ".*/checkpoint: File too large"));
  EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(
                checkpoint_.path.parent_path())),
            1);
  EXPECT_THAT(Run(/*draw=*/1).status().message(), HasSubstr("at step 11 "));
  EXPECT_EQ(Run().value(), unbroken);
}

TEST_F(ResumeTest, OnlyRetrainingPassesOverTheStateOfAnotherBuild) {
  checkpoint_.only_this_program = true;
  EXPECT_THAT(Run(/*draw=*/1).status().message(), HasSubstr("at step 1 "));
  EXPECT_THAT(Run(/*draw=*/1).status().message(), HasSubstr("at step 2 "));
  const auto rebuild = [this] {
    const ModelFile state = ReadModelFile(checkpoint_.path).value();
    state.weights.at("program").add_(1);
    return WriteModelFile(checkpoint_.path, state);
  };
  ASSERT_EQ(rebuild(), absl::OkStatus());
  EXPECT_THAT(Run(/*draw=*/1).status().message(), HasSubstr("at step 1 "));
  ASSERT_EQ(rebuild(), absl::OkStatus());
  checkpoint_.only_this_program = false;
  EXPECT_THAT(Run(/*draw=*/1).status().message(), HasSubstr("at step 2 "));
}

TEST_F(ResumeTest, PassesOverTheStateOfAnotherRecipe) {
  EXPECT_THAT(Run(/*draw=*/5).status().message(), HasSubstr("at step 3 "));
  training_ += " learning_rate: 0.001";
  EXPECT_THAT(Run(/*draw=*/5).status().message(), HasSubstr("at step 3 "));
}

TEST_F(ResumeTest, ADamagedCheckpointIsNamedAndLeftAlone) {
  ASSERT_EQ(WriteFileAtomically(checkpoint_.path, "x"), absl::OkStatus());
  EXPECT_THAT(Run().status().message(),
              HasSubstr("To train anew, remove " + checkpoint_.path.string()));
  EXPECT_EQ(ReadFile(checkpoint_.path, 1).value(), "x");
}

TEST(StopSignals, PassOnASignalThatNobodyHasSeen) {
  static int arrived = 0;
  const auto usual = std::signal(SIGTERM, [](int /*signal*/) { ++arrived; });
  for (const bool look : {true, false}) {
    const StopSignals signals;
    Terminate();
    EXPECT_TRUE(!look || StopSignals::Came());
    EXPECT_EQ(arrived, 0);
  }
  EXPECT_EQ(arrived, 1);
  std::signal(SIGTERM, usual);
}

}  // namespace
}  // namespace np
