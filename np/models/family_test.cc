// What is particular to the set encoders and the latent models.

#include <ATen/ops/linspace.h>
#include <c10/core/GradMode.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <memory>
#include <string>

#include "np/core/errors.h"
#include "np/testing/fixtures.h"

namespace np {
namespace {

constexpr char kLnp[] = R"([np.lnp] {
  width: 8 layers: 1 latent_channels: 2 samples: 5
  encoder { [np.deep_set] { width: 8 decoder_layers: 1 } }
  latent_encoder { [np.deep_set] { width: 16 decoder_layers: 1 } } })";
constexpr char kConvLnp[] = R"([np.conv_lnp] {
  latent_channels: 2 samples: 5
  network { points_per_unit: 2 levels: 1 channels: 8 } })";

class FamilyTest : public testing::Test {
  c10::NoGradGuard no_gradients_;
};

at::Tensor MeanOf(const Model& model, const Task& task) {
  return model.Predict(task.context, task.targets.inputs)->Mean();
}

// Fresh weights are too small for a latent variable to matter. Larger ones in
// the LNP's latent encoder would put the proposal too far from the prior.
std::unique_ptr<Model> Lively(const std::string& text) {
  std::unique_ptr<Model> model = MakeModel(text);
  for (const auto& [name, tensor] : model->Parameters()) {
    if (!name.ends_with("weight") || name.starts_with("latent.")) continue;
    tensor.mul_(name.starts_with("decode.") ? 2 : 1.4);
  }
  return model;
}

TEST_F(FamilyTest, OnlyTheEquivariantTransformerIgnoresATranslation) {
  const Shape shape = {.input_dims = 3};
  const Task task = RandomBatch(shape, {6, 2}, 5);
  Task moved = task;
  moved.context.inputs.x = task.context.inputs.x.add(1e6);
  moved.targets.inputs.x = task.targets.inputs.x.add(1e6);
  const auto make = [&](const std::string& equivariant) {
    return MakeModel(
        "[np.cnp] { encoder { [np.transformer] { translation_equivariant: " +
            equivariant + " } } }",
        shape);
  };
  const auto model = make("true");
  EXPECT_LT(Discrepancy(MeanOf(*model, moved), MeanOf(*model, task)), 1e-6);
  EXPECT_GT(Discrepancy(MeanOf(*model, {task.context, moved.targets}),
                        MeanOf(*model, task)),
            1e-3);
  EXPECT_GT(
      Discrepancy(MeanOf(*make("false"), moved), MeanOf(*make("false"), task)),
      1e-3);
}

TEST_F(FamilyTest, ACovariateMovesItsOwnTargetAlone) {
  const Shape shape = {.input_dims = 4, .covariates = 2};
  const auto model = MakeModel(
      "[np.cnp] { encoder { [np.readout] { encoder { "
      "[np.convolution] { points_per_unit: 4 levels: 2 channels: 8 } } } } }",
      shape);
  const Task task = RandomBatch(shape, {6}, 5);
  const at::Tensor before = MeanOf(*model, task);
  task.targets.inputs.x[0][1][3].add_(1);
  task.context.inputs.x.slice(2, 2).add_(1);
  const at::Tensor after = MeanOf(*model, task);
  EXPECT_THAT(ToVector(after.ne(before).to(at::kDouble)),
              testing::ElementsAre(0, 1, 0, 0, 0));
  EXPECT_TRUE(model->Condition(task.context)
                  ->Predict(task.targets.inputs)
                  ->Mean()
                  .equal(after));
}

TEST_F(FamilyTest, AMissingValueIsAPointLeftOut) {
  const TaskData whole = {{{0.1, 0.3}, {0, 0}, {1, -1}}, {{0.2}, {0}, {0.5}}};
  const TaskData gappy = {{{0.1, 0.2, 0.3}, {0, 0, 0}, {1, NAN, -1}},
                          {{0.15, 0.2}, {0, 0}, {NAN, 0.5}}};
  for (const char* text : {"[np.conv_gnp] {}", "[np.cnp] {}", kConvLnp}) {
    const auto score = [model = MakeModel(text)](const TaskData& data) {
      return MakeDeployment("[np.autoregressive] {}")
          ->LogLikelihood(*model, Batch({&data, 1}, 1), MakeStreams(1));
    };
    EXPECT_LT(Discrepancy(score(gappy), score(whole)), 1e-6) << text;
  }
}

TEST_F(FamilyTest, ALatentModelsEstimatorsAndKlAgree) {
  constexpr int kDraws = 40'000;
  for (const char* text : {kLnp, kConvLnp}) {
    SCOPED_TRACE(text);
    const auto model = Lively(text);
    const Task task = RandomBatch({}, {1}, 2);
    const Points all = Join(task.context, task.targets);
    const LatentDraws draws = model->latent()->Draw(
        task.context, &all, task.targets.inputs, MakeStreams(kDraws));
    const double kl = draws.divergence.item<double>();
    ASSERT_THAT(kl, testing::AllOf(testing::Gt(0.04), testing::Lt(0.5)));
    EXPECT_NEAR(-draws.log_ratio.mean().item<double>(), kl,
                4 * draws.log_ratio.std().item<double>() / std::sqrt(kDraws));
    EXPECT_NEAR(draws.log_ratio.exp().mean().item<double>(), 1, 0.03);

    const auto estimate = [&](const std::string& importance) {
      return MakeDeployment(
                 "[np.latent_sampling] { samples: 40000 importance: " +
                 importance + " }")
          ->LogLikelihood(*model, task, MakeStreams(1))
          .item<double>();
    };
    EXPECT_NEAR(estimate("true"), estimate("false"), 0.03);
  }
}

TEST_F(FamilyTest, TheLatentObjectivesAreTheirBounds) {
  const auto model = Lively(kLnp);
  const Task task = RandomBatch({}, {1}, 2);
  const auto value = [&](const std::string& objective) {
    return ObjectiveRegistry::Create(Parse<ObjectiveConfig>(objective))
        .value()
        ->Value(*model, task, MakeStreams(1))
        .item<double>();
  };
  const Points all = Join(task.context, task.targets);
  const auto log_weights = [&](const Points& predicted) {
    const LatentDraws draws = model->latent()->Draw(
        task.context, &all, predicted.inputs, MakeStreams(40'000));
    return draws.LogLikelihoods(predicted.y).add(draws.log_ratio);
  };
  EXPECT_NEAR(value("[np.latent_likelihood] { samples: 4096 }"),
              log_weights(task.targets).exp().mean().log().item<double>(),
              0.03);
  EXPECT_GT(value("[np.latent_likelihood] { samples: 4096 }"),
            log_weights(task.targets).mean().item<double>() + 0.06);
  EXPECT_NEAR(value("[np.elbo] { samples: 4096 reconstruct_context: false }"),
              log_weights(task.targets).mean().item<double>(), 0.03);
  EXPECT_NEAR(value("[np.elbo] { samples: 4096 }"),
              log_weights(all).mean().item<double>(), 0.03);
}

TEST(Limits, TrainingThatWouldExhaustMemoryIsRefused) {
  const auto fault = [](const char* text, const Shape& shape, int64_t points) {
    const auto model = MakeModel(text, shape);
    const Task task = RandomBatch(shape, std::vector(8, points), points);
    return CatchErrors([&] {
             DefaultObjective(*model)->Value(*model, task, MakeStreams(8));
             return absl::OkStatus();
           })
        .ToString();
  };
  EXPECT_THAT(fault("[np.conv_lnp] {}", {.input_dims = 2}, 20),
              testing::HasSubstr("would train on 160 draws"));
  EXPECT_THAT(fault("[np.cnp] { encoder { [np.transformer] { "
                    "translation_equivariant: true } } }",
                    {}, 1000),
              testing::HasSubstr("not 8 tasks of 2000 x 1000"));
}

TEST_F(FamilyTest, ALatentModelsMixtureHasTheMomentsOfItsDensity) {
  const auto model = Lively(kLnp);
  const Task task = RandomBatch({}, {3, 1}, 1);
  const auto prediction = model->Predict(task.context, task.targets.inputs);
  const at::Tensor y =
      at::linspace(-20, 20, 40'001, at::kDouble).expand({2, -1});
  const at::Tensor mass =
      prediction->LogDensity(y.unsqueeze(2)).exp().div(1000);
  const auto expect = [&](const at::Tensor& f) {
    return mass.mul(f).sum(1, /*keepdim=*/true);
  };
  const at::Tensor mean = prediction->Mean();
  EXPECT_LT(Discrepancy(mass.sum(1), mass.new_ones({2})), 1e-8);
  EXPECT_LT(Discrepancy(expect(y), mean), 1e-8);
  EXPECT_LT(Discrepancy(expect(y.sub(mean).square()), prediction->Variance()),
            1e-8);
  const at::Tensor quantile = prediction->Quantile(0.2);
  const at::Tensor fifth = mass.new_full({2, 1}, 0.2);
  EXPECT_LT(Discrepancy(expect(y.le(quantile)), fifth), 1e-3);
  EXPECT_LT(Discrepancy(prediction->Sample(MakeStreams(40'000))
                            .le(quantile.unsqueeze(1))
                            .mean(1, /*keepdim=*/false, at::kDouble),
                        fifth),
            0.012);
}

}  // namespace
}  // namespace np
