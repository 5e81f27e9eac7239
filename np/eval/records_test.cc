// The shipped record models, in what their scores do not show. Each test prints
// the figures that docs/results.md quotes.

#include <ATen/ops/arange.h>
#include <ATen/ops/linspace.h>
#include <ATen/ops/tensor.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <numbers>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "np/core/gaussian.h"
#include "np/core/random_tensor.h"
#include "np/eval/model_store.h"
#include "np/eval/pipeline.h"
#include "np/testing/fixtures.h"

namespace np {
namespace {

// The names of a config and of its result.
using Names = std::tuple<std::string, std::string>;

class RecordTest : public testing::TestWithParam<Names> {
 protected:
  void SetUp() override {
    const auto& [config, name] = GetParam();
    pipeline_ =
        Pipeline::Assemble(
            ConfigFile::Read("configs/records/" + config + ".pbtxt").value())
            .value();
    for (Pipeline::Entry& entry : pipeline_.entries) {
      const auto row =
          std::ranges::find(entry.rows, name, &Pipeline::Row::name);
      if (row == entry.rows.end()) continue;
      ASSERT_TRUE(LoadModel("configs/models/" + ModelFileName(entry.recipe),
                            entry.recipe, *entry.model)
                      .value());
      model_ = entry.model.get();
      // Fewer chains leave the estimate of the density unbiased.
      deployment_ =
          model_->denoiser() == nullptr
              ? std::move(row->deployment)
              : MakeDeployment(
                    "[np.denoising] { model_chains: 8 noising_chains: 24 }");
    }
    ASSERT_NE(model_, nullptr);
  }

  // They take each context size in turn.
  Task Tasks(int count, int min_context, int max_context, int targets) const {
    std::vector<TaskData> tasks(count);
    for (int i = 0; i < count; ++i) {
      tasks[i] = pipeline_.data->Draw(
          min_context + i % (max_context - min_context + 1), targets,
          Random(i));
    }
    return Batch(tasks, 1);
  }

  at::Tensor Sample(const Task& task, int64_t samples) const {
    return deployment_->Sample(*model_, task.context, task.targets.inputs,
                               samples, MakeStreams(task.targets.y.size(0), 1));
  }

  at::Tensor LogDensity(const Task& task) const {
    return deployment_->LogLikelihood(*model_, task,
                                      MakeStreams(task.targets.y.size(0), 2));
  }

  int targets() const { return pipeline_.config.sizes().targets(); }

  Pipeline pipeline_;
  const Model* model_ = nullptr;
  std::unique_ptr<Deployment> deployment_;
};

double Shown(const char* label, const at::Tensor& value) {
  std::cout << label << ": " << value.item<double>() << "\n";
  return value.item<double>();
}

TEST_P(RecordTest, HasAtMostOneAndAHalfMillionParameters) {
  EXPECT_LE(CountParameters(*model_), 1'500'000);
}

TEST_P(RecordTest, ScoresUniformNoiseBelowZero) {
  Task task = Tasks(31, 0, 30, targets());
  task.targets.y = NormalCdf(Normals(MakeStreams(31), targets()));
  EXPECT_LT(Shown("best score of noise", LogDensity(task).max().div(targets())),
            0);
}

// The densities are too sharp for a grid. This averages p(y) / r(y) over draws
// from a known r: Gaussians of several widths around samples of the model.
TEST_P(RecordTest, IntegratesToOneForOneTargetAndForTwo) {
  constexpr int kDraws = 2048;
  constexpr int kCentres = 256;
  for (const int count : {1, 2}) {
    const TaskData data = pipeline_.data->Draw(2, count, Random(0));
    const Task one = Batch({&data, 1}, 1);
    const at::Tensor widths = at::tensor({0.002, 0.02, 0.2, 1.0}, at::kDouble)
                                  .repeat({kCentres / 4})
                                  .unsqueeze(1);
    const at::Tensor centres = Sample(one, kCentres)[0];
    const at::Tensor own = at::arange(kDraws).remainder(kCentres);
    const at::Tensor y = centres.index_select(0, own).addcmul(
        widths.index_select(0, own), Normals(MakeStreams(kDraws), count));
    const at::Tensor log_r =
        NormalLogDensity(y.unsqueeze(1).sub(centres), widths.square())
            .sum(2)
            .logsumexp(1)
            .sub(std::log(kCentres));
    const at::Tensor same = own.mul(0);
    const at::Tensor ratios = LogDensity({one.context.Select(same),
                                          {one.targets.inputs.Select(same), y}})
                                  .sub(log_r)
                                  .exp();
    Shown("standard error", ratios.std().div(std::sqrt(kDraws)));
    EXPECT_NEAR(Shown("integral", ratios.mean()), 1, 0.1);
  }
}

// Among 19 samples, the truth's rank is uniform on 0 to 19.
TEST_P(RecordTest, HasCalibratedMarginals) {
  constexpr int kTasks = 124;
  const Task task = Tasks(kTasks, 0, 30, targets());
  // No model may be sharper than the floor, so neither is the truth here.
  const double blur =
      std::get<0>(GetParam()) == "gp" ? 0 : std::sqrt(kVarianceFloor);
  const at::Tensor truth =
      task.targets.y.add(Normals(MakeStreams(kTasks), targets()), blur);
  const at::Tensor rank = Sample(task, 19).lt(truth.unsqueeze(1)).sum(1);
  const auto share = [&](int first, int last) {
    return rank.ge(first).logical_and(rank.le(last)).mean(at::kDouble);
  };
  // The sawtooth AR DNP's stray samples make its range too wide.
  const double within = Shown("within 90%", share(1, 18));
  EXPECT_GT(within, 0.85);
  EXPECT_LT(within, GetParam() == Names("sawtooth", "best_dnp") ? 0.98 : 0.95);
  EXPECT_NEAR(Shown("within 50%", share(5, 14)), 0.5, 0.08);
}

class SawtoothRecordTest : public RecordTest {
 protected:
  static constexpr int kTasks = 400;

  // Of one sample for each task. A sawtooth of signed frequency w has a
  // coherence |mean of exp(2 pi i (y - w x))| of 1.
  std::pair<at::Tensor, at::Tensor> CoherenceAndFrequency(int context) const {
    const Task task = Tasks(kTasks, context, context, targets());
    const at::Tensor grid = at::linspace(-6, 6, 601, at::kDouble);
    const at::Tensor angles = Sample(task, 1)
                                  .mT()
                                  .sub(task.targets.inputs.x.mul(grid))
                                  .mul(2 * std::numbers::pi);
    const auto [coherence, best] =
        angles.cos().mean(1).hypot(angles.sin().mean(1)).max(1);
    return {coherence, grid.take(best)};
  }
};

// Contexts come from the prior, so over tasks the samples must follow it too.
TEST_P(SawtoothRecordTest, SamplesKeepOneFrequencyFromThePrior) {
  // The shares that are reached today, less their sampling error. The AR DNP
  // also draws too few rising waves.
  const bool denoiser = model_->denoiser() != nullptr;
  for (const auto& [context, least] : {std::pair(0, denoiser ? 0.3 : 0.95),
                                       {3, denoiser ? 0.35 : 0.55},
                                       {10, denoiser ? 0.55 : 0.9}}) {
    std::cout << "context points: " << context << "\n";
    const auto [coherence, frequency] = CoherenceAndFrequency(context);
    EXPECT_GT(Shown("coherent", coherence.gt(0.9).mean(at::kDouble)), least);
    EXPECT_NEAR(Shown("rising", frequency.gt(0).mean(at::kDouble)), 0.5,
                denoiser ? 0.16 : 0.08);
    // Kolmogorov and Smirnov's distance from U(2, 4), and its 1% level.
    const at::Tensor distances =
        std::get<0>(frequency.abs().sort())
            .sub(2)
            .div(2)
            .clamp(0, 1)
            .sub(at::arange(kTasks).add(0.5).div(kTasks));
    EXPECT_LT(Shown("distance", distances.abs().max()),
              1.63 / std::sqrt(kTasks));
  }
}

std::string Name(const testing::TestParamInfo<Names>& info) {
  return std::get<0>(info.param) + "_" + std::get<1>(info.param);
}

INSTANTIATE_TEST_SUITE_P(
    , RecordTest,
    testing::Values(Names("sawtooth", "best"), Names("sawtooth", "best_dnp"),
                    Names("square", "best_dnp"), Names("gp", "best_dnp"),
                    Names("mixture", "best"), Names("mixture", "best_dnp")),
    Name);
INSTANTIATE_TEST_SUITE_P(, SawtoothRecordTest,
                         testing::Combine(testing::Values("sawtooth"),
                                          testing::Values("best", "best_dnp")),
                         Name);

}  // namespace
}  // namespace np
