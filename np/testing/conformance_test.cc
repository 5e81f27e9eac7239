// Deliberately broken plugins show that each conformance check can fail.

#include "np/testing/conformance.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/ones.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "np/core/gaussian.h"
#include "np/core/objective.h"
#include "np/core/random_tensor.h"
#include "np/testing/broken.pb.h"
#include "np/testing/fixtures.h"

namespace np {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::IsEmpty;

int calls = 0;

// Predicts a multiple of the context's mean, but for its flaw.
class BrokenModel : public Model, public Denoiser {
 public:
  BrokenModel(const Broken& options, const Shape& /*shape*/, Random random)
      : flaw_(options.flaw()),
        weight_(UniformParameter({1}, 1,
                                 Is("SameSeed") ? Random(++calls) : random)),
        hidden_(Is("SaveAndReload") ? random.Uniform() : 0) {}

  Capabilities capabilities() const override { return {}; }

  std::unique_ptr<Distribution> Predict(const Points& context,
                                        const Inputs& targets) const override {
    at::Tensor weights = context.inputs.Mask().to(at::kDouble);
    if (Is("Padding")) weights = weights.add(1);
    if (Is("ContextOrder")) {
      weights = weights.mul(at::arange(1, weights.size(1) + 1));
    }
    const at::Tensor count =
        weights.sum(1, true).add(Is("SmallContexts") ? 0 : 1);
    const at::Tensor x = targets.x.select(2, 0).mul(targets.Mask());
    at::Tensor mean = context.y.mul(weights).sum(1, true).div(count).add(x);
    if (Is("TargetOrder")) mean = mean.add(at::arange(targets.size()));
    if (Is("OtherTasks")) mean = mean.add(mean.mean(0));
    if (Is("OtherTargets")) mean = mean.add(x.sum(1, true));
    return std::make_unique<DiagonalGaussian>(
        mean.mul(weight_).add(hidden_), at::ones(mean.sizes()), targets.Mask());
  }

  std::unique_ptr<Conditioner> Condition(const Points& context) const override {
    return Model::Condition(Is("Conditioning") ? context.Slice(0, 1) : context);
  }

  NamedTensors Parameters() const override {
    NamedTensors parameters = {{"weight", weight_}};
    if (Is("Gradients")) parameters["unused"] = at::ones({1}).requires_grad_();
    return parameters;
  }

  const Denoiser* denoiser() const override {
    return Is("LevelMasking") ? this : nullptr;
  }
  int levels() const override { return 2; }
  int64_t auxiliary_points() const override { return 0; }
  Inputs NoisyInputs(const Inputs& targets,
                     Streams /*streams*/) const override {
    return targets;
  }
  LevelNoise Noise(int /*level*/) const override { return {}; }
  std::unique_ptr<Distribution> PredictLevel(
      const Points& /*context*/, const Chains& chains, const Inputs& targets,
      const at::Tensor& /*level*/) const override {
    return Predict({chains.inputs, chains.values.select(1, 1)}, targets);
  }
  Chains AddNoise(const Points& /*clean*/, Streams /*streams*/) const override {
    return {};
  }
  at::Tensor NoiseLogDensity(const Chains& /*chains*/) const override {
    return {};
  }

 private:
  bool Is(std::string_view flaw) const { return flaw_ == flaw; }

  std::string flaw_;
  at::Tensor weight_;
  double hidden_;
};

class BrokenDeployment : public Deployment {
 public:
  explicit BrokenDeployment(const Broken& options) : flaw_(options.flaw()) {}

  absl::Status Check(const Model& /*model*/) const override {
    return absl::OkStatus();
  }
  std::string Describe() const override { return flaw_; }

  at::Tensor LogLikelihood(const Model& /*model*/, const Task& task,
                           Streams /*streams*/) const override {
    return at::ones({task.targets.inputs.tasks()}).mul(Value(task.context));
  }

  at::Tensor Sample(const Model& /*model*/, const Points& context,
                    const Inputs& targets, int64_t samples,
                    Streams /*streams*/) const override {
    return at::ones({targets.tasks(), samples, targets.size()})
        .mul(Value(context));
  }

 private:
  double Value(const Points& context) const {
    if (flaw_ == "SmallContexts") return 1.0 / context.inputs.size();
    if (flaw_ == "Padding") return context.inputs.size();
    if (flaw_ == "OtherTasks") return context.inputs.tasks();
    return flaw_ == "SameSeed" ? ++calls : 0;
  }

  std::string flaw_;
};

class BrokenData : public DataSet {
 public:
  explicit BrokenData(const Broken& options) : flaw_(options.flaw()) {}

  Shape shape() const override { return {}; }

  TaskData Draw(int64_t context_size, int64_t target_size,
                Random random) const override {
    return RandomTask({}, context_size + (flaw_ == "Sizes"), target_size,
                      flaw_ == "SameSeed" ? Random(++calls) : random);
  }

 private:
  std::string flaw_;
};

NP_REGISTER(ModelRegistry, broken_model, kConstruct<BrokenModel>);
NP_REGISTER(DeploymentRegistry, broken_deployment,
            kConstruct<BrokenDeployment>);
NP_REGISTER(DataRegistry, broken_data, kConstruct<BrokenData>);

std::vector<std::string> Failures(const std::string& data,
                                  const std::string& model,
                                  const std::string& deployment) {
  std::vector<std::string> failures;
  for (const Check& check : ChecksFor(Parse<ConformanceCase>(absl::StrFormat(
           R"(data { [np.broken_data] { flaw: "%s" } }
              model { [np.broken_model] { flaw: "%s" } }
              deployment { [np.broken_deployment] { flaw: "%s" } })",
           data, model, deployment)))) {
    if (!check.Run().ok()) failures.push_back(check.name);
  }
  return failures;
}

TEST(Conformance, PassesPluginsWithoutFlaws) {
  EXPECT_THAT(Failures("", "", ""), IsEmpty());
}

TEST(Conformance, FindsEachFlawOfAModel) {
  for (const std::string flaw :
       {"SmallContexts", "ContextOrder", "TargetOrder", "Padding", "OtherTasks",
        "OtherTargets", "Gradients", "SaveAndReload", "SameSeed",
        "Conditioning", "LevelMasking"}) {
    EXPECT_THAT(Failures("", flaw, ""), AllOf(Contains("Model_" + flaw),
                                              Contains("WideModel_" + flaw)));
  }
}

TEST(Conformance, FindsEachFlawOfADeployment) {
  for (const std::string flaw :
       {"SmallContexts", "Padding", "OtherTasks", "SameSeed"}) {
    EXPECT_THAT(Failures("", "", flaw), AllOf(Contains("Likelihood_" + flaw),
                                              Contains("Samples_" + flaw)));
  }
}

TEST(Conformance, FindsEachFlawOfADataSet) {
  for (const std::string flaw : {"Sizes", "SameSeed"}) {
    EXPECT_THAT(Failures(flaw, "", ""), testing::ElementsAre("Data_" + flaw));
  }
}

// This program links every plugin, so two with one extension number would have
// stopped it before main().
TEST(Registry, RefusesASecondClaimOnAKeyOrItsNumber) {
  DataRegistry registry;
  EXPECT_TRUE(registry.Register(broken_data, kConstruct<BrokenData>).ok());
  EXPECT_EQ(registry.Register(broken_data, kConstruct<BrokenData>).message(),
            "two plugins claim [np.broken_data], which is extension number 990 "
            "of np.DataConfig");
  EXPECT_THAT(registry.Keys(), testing::ElementsAre("np.broken_data"));
}

}  // namespace
}  // namespace np
