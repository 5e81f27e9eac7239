#include "np/testing/model_checks.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/full.h>
#include <ATen/ops/stack.h>
#include <c10/core/GradMode.h>
#include <gtest/gtest.h>

#include <memory>
#include <utility>

#include "np/core/device.h"
#include "np/core/model.h"
#include "np/core/model_file.h"
#include "np/testing/expectations.h"

namespace np {
namespace {

// Predictions, with a leading axis of levels if the model has them.
struct Outcome {
  at::Tensor marginals;  // [levels, B, N, (mean, variance)]
  at::Tensor density;    // [levels, B]
};

at::Tensor Marginals(const Distribution& prediction) {
  return at::stack({prediction.Mean(), prediction.Variance()}, 2);
}

// Each point's chain follows from its value alone, and so moves with it.
Chains ChainsAt(const Points& points, int levels) {
  return {points.inputs, points.y.unsqueeze(1)
                             .mul(at::arange(1, levels + 1).view({1, -1, 1}))
                             .sin()};
}

std::unique_ptr<Distribution> PredictAt(const Model& model, const Task& task,
                                        const Inputs& targets, int level) {
  const Denoiser* denoiser = model.denoiser();
  if (denoiser == nullptr) return model.Predict(task.context, targets);
  return denoiser->PredictLevel(
      task.context, ChainsAt(task.targets, denoiser->levels()), targets,
      at::full({targets.tasks()}, level, at::kLong));
}

// Predicts at `targets`. A denoiser's levels stay at the task's own.
Outcome Run(const Model& model, const Task& task, const Points& targets) {
  std::vector<at::Tensor> marginals;
  std::vector<at::Tensor> densities;
  for (int level = 0;
       level < (model.denoiser() ? model.denoiser()->levels() : 1); ++level) {
    const auto prediction = PredictAt(model, task, targets.inputs, level);
    marginals.push_back(Marginals(*prediction));
    densities.push_back(prediction->LogDensity(targets.y));
  }
  return {at::stack(marginals), at::stack(densities)};
}

Outcome Run(const Model& model, const Task& task) {
  return Run(model, task, task.targets);
}

void ExpectSame(const Outcome& actual, const Outcome& expected) {
  ExpectClose(actual.marginals, expected.marginals, "a mean or variance");
  ExpectClose(actual.density, expected.density, "the log-density");
}

Points Reversed(const Points& points) {
  return {{points.inputs.x.flip(1), points.inputs.channel.flip(1)},
          points.y.flip(1)};
}

class ModelSuite {
 public:
  ModelSuite(ModelConfig config, const Shape& shape, at::Device device)
      : config_(std::move(config)),
        shape_(shape),
        device_(device),
        model_(Create(0)),
        task_(InSupport(*model_, RandomBatch(shape, {9, 12, 4}, kTargets))) {}

  const Model& model() const { return *model_; }

  void SmallContexts() const {
    for (const int64_t size : {0, 1}) {
      const Outcome outcome =
          Run(*model_,
              InSupport(*model_, RandomBatch(shape_, {size, size}, kTargets)));
      ExpectFinite(outcome.marginals, "a mean or variance");
      ExpectFinite(outcome.density, "the log-density");
      TORCH_CHECK(
          outcome.marginals.select(3, 1).min().item<double>() >= kVarianceFloor,
          "a variance is below the floor");
    }
  }

  void ContextOrder() const {
    ExpectSame(Run(*model_, {Reversed(task_.context), task_.targets}),
               Run(*model_, task_));
  }

  void TargetOrder() const {
    const Outcome reversed =
        Run(*model_, {task_.context, Reversed(task_.targets)});
    ExpectSame({reversed.marginals.flip(2), reversed.density},
               Run(*model_, task_));
  }

  void Padding() const {
    const Outcome padded =
        Run(*model_, {WithPadding(task_.context), WithPadding(task_.targets)});
    ExpectSame({padded.marginals.slice(2, 0, kTargets), padded.density},
               Run(*model_, task_));
  }

  void OtherTasks() const {
    const Outcome all = Run(*model_, task_);
    ExpectSame(Run(*model_, FirstTask(task_)),
               {all.marginals.slice(1, 0, 1), all.density.slice(1, 0, 1)});
  }

  void OtherTargets() const {
    Points others = task_.targets.Slice(2, 3);
    others.inputs.x = others.inputs.x.mul(1.2);
    const Outcome changed =
        Run(*model_, task_, Join(task_.targets.Slice(0, 2), others));
    ExpectClose(changed.marginals.slice(2, 0, 2),
                Run(*model_, task_).marginals.slice(2, 0, 2),
                "a mean or variance");
  }

  void Gradients() const {
    const c10::AutoGradMode with_gradients(true);
    const std::unique_ptr<Model> model = Create(0);
    Run(*model, task_).density.sum().backward();
    for (const auto& [name, parameter] : model->Parameters()) {
      TORCH_CHECK(
          parameter.grad().defined() && parameter.grad().any().item<bool>(),
          "no gradient reaches ", name);
      ExpectFinite(parameter.grad(), name);
    }
  }

  void SameAsOnTheCpu() const {
    const c10::AutoGradMode with_gradients(true);
    const std::unique_ptr<Model> here = Create(0);
    const std::unique_ptr<Model> there = Create(0);
    MoveTo(at::kCPU, *there);
    const Outcome actual = Run(*here, task_);
    const Outcome expected = Run(*there, task_);
    ExpectSame(actual, expected);
    actual.density.sum().add(expected.density.sum()).backward();
    for (const auto& [name, parameter] : there->Parameters()) {
      ExpectClose(here->Parameters().at(name).grad().cpu(), parameter.grad(),
                  name);
    }
  }

  void SaveAndReload() const {
    const std::string path = testing::TempDir() + "model.safetensors";
    const std::unique_ptr<Model> other = Create(1);
    Run(*other, task_);  // Fills any cache that loading must drop.
    TORCH_CHECK(WriteModelFile(path, {"", model_->Parameters()}).ok());
    TORCH_CHECK(
        LoadWeights(ReadModelFile(path).value().weights, other->Parameters())
            .ok());
    ExpectSame(Run(*other, task_), Run(*model_, task_));
  }

  void SameSeed() const {
    const auto sample = [this](const Model& model) {
      return PredictAt(model, task_, task_.targets.inputs, 0)
          ->Sample(MakeStreams(6));
    };
    TORCH_CHECK(sample(*Create(0)).equal(sample(*model_)), "samples differ");
  }

  void Conditioning() const {
    const Inputs& targets = task_.targets.inputs;
    const Points start = task_.context.Slice(0, 3);
    const auto conditioner = model_->Condition(start);
    conditioner->Predict(targets);
    const auto copy = conditioner->Select(at::arange(targets.tasks()));
    for (int64_t n = 3; n < task_.context.inputs.size(); ++n) {
      conditioner->Observe(task_.context.Slice(n, 1));
      conditioner->Predict(targets.Slice(n % kTargets, 1));
    }
    ExpectClose(Marginals(*conditioner->Predict(targets)),
                Marginals(*model_->Predict(task_.context, targets)),
                "an updated prediction");
    ExpectClose(Marginals(*copy->Predict(targets)),
                Marginals(*model_->Predict(start, targets)),
                "a copy's prediction");
  }

  // A layer must not see the values that it predicts, nor cleaner ones.
  void LevelMasking() const {
    const Denoiser& denoiser = *model_->denoiser();
    const Inputs& targets = task_.targets.inputs;
    for (int level = 0; level < denoiser.levels(); ++level) {
      const Chains chains = ChainsAt(task_.targets, denoiser.levels());
      chains.values.slice(1, 0, level + 1).add_(1);
      const auto prediction =
          denoiser.PredictLevel(task_.context, chains, targets,
                                at::full({targets.tasks()}, level, at::kLong));
      ExpectClose(Marginals(*prediction),
                  Marginals(*PredictAt(*model_, task_, targets, level)),
                  "a mean or variance");
    }
  }

 private:
  static constexpr int64_t kTargets = 11;

  std::unique_ptr<Model> Create(uint64_t seed) const {
    auto model = ModelRegistry::Create(config_, shape_, Random(seed)).value();
    MoveTo(device_, *model);
    return model;
  }

  ModelConfig config_;
  Shape shape_;
  at::Device device_;
  std::unique_ptr<Model> model_;
  Task task_;
};

}  // namespace

std::vector<Check> ModelChecks(const ModelConfig& config, const Shape& shape,
                               at::Device device) {
  const auto suite = std::make_shared<ModelSuite>(config, shape, device);
  const Capabilities capabilities = suite->model().capabilities();
  std::vector<Check> checks;
  const auto add = [&](const char* name, void (ModelSuite::*check)() const) {
    checks.push_back({name, [suite, check] { (*suite.*check)(); }});
  };
  add("SmallContexts", &ModelSuite::SmallContexts);
  add("ContextOrder", &ModelSuite::ContextOrder);
  add("TargetOrder", &ModelSuite::TargetOrder);
  add("Padding", &ModelSuite::Padding);
  add("OtherTasks", &ModelSuite::OtherTasks);
  add("SaveAndReload", &ModelSuite::SaveAndReload);
  add("SameSeed", &ModelSuite::SameSeed);
  if (capabilities.consistent) add("OtherTargets", &ModelSuite::OtherTargets);
  if (capabilities.trainable) add("Gradients", &ModelSuite::Gradients);
  if (capabilities.trainable && !device.is_cpu()) {
    add("SameAsOnTheCpu", &ModelSuite::SameAsOnTheCpu);
  }
  if (capabilities.exact_density) {
    add("Conditioning", &ModelSuite::Conditioning);
  }
  if (suite->model().denoiser()) add("LevelMasking", &ModelSuite::LevelMasking);
  return checks;
}

}  // namespace np
