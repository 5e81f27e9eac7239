// The speed benchmarks. tools/reference/compare_speed.py runs them beside the
// Python reference. Weights are untrained, which changes no cost.

#include <ATen/Parallel.h>
#include <benchmark/benchmark.h>
#include <c10/core/GradMode.h>

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/strings/str_format.h"
#include "google/protobuf/text_format.h"
#include "np/core/deployment.h"
#include "np/core/logging.h"
#include "np/core/options.h"
#include "np/train/trainer.h"

ABSL_FLAG(int, threads, 2, "Threads.");
ABSL_FLAG(int, channels, 64, "Channels of the U-Net.");
ABSL_FLAG(int, kernel, 5, "Kernel size of the U-Net.");
ABSL_FLAG(int, batch, 16, "Tasks in a batch, or autoregressive samples.");

namespace np {
namespace {

constexpr int kContext = 15;
constexpr int kTargets = 50;
constexpr int kChains = 256;

int BatchSize() { return absl::GetFlag(FLAGS_batch); }

template <typename Message>
Message Parse(const std::string& text) {
  Message message;
  CHECK(google::protobuf::TextFormat::ParseFromString(text, &message));
  Resolve(message);
  return message;
}

std::string Network(int dims) {
  return absl::StrFormat(
      "network { points_per_unit: %d levels: %d channels: %d kernel: %d }",
      dims == 1 ? 64 : 32, dims == 1 ? 6 : 5, absl::GetFlag(FLAGS_channels),
      absl::GetFlag(FLAGS_kernel));
}

std::string ConvCnp(int dims = 1) {
  return absl::StrFormat("[np.conv_cnp] { %s }", Network(dims));
}

std::string ArDnp() {
  return absl::StrFormat(
      "[np.ar_dnp] { layers: 4 base { [np.conv_gnp] { %s } } }", Network(1));
}

std::unique_ptr<Model> MakeModel(const std::string& text, int dims = 1) {
  return ModelRegistry::Create(Parse<ModelConfig>(text), {.input_dims = dims},
                               Random(0))
      .value();
}

std::unique_ptr<Deployment> MakeDeployment(const std::string& text) {
  return DeploymentRegistry::Create(Parse<DeploymentConfig>(text)).value();
}

// Inputs are uniform on [-extent, extent] in each dimension.
Task UniformTasks(int tasks, int64_t targets, int dims, double extent = 2) {
  Random random(1);
  const auto points = [&](int64_t size) {
    PointList list = {.channel = std::vector<int64_t>(size)};
    for (int64_t i = 0; i < size * dims; ++i)
      list.x.push_back(random.Uniform(-extent, extent));
    for (int64_t i = 0; i < size; ++i) list.y.push_back(random.Uniform());
    return list;
  };
  std::vector<TaskData> data(tasks);
  for (TaskData& task : data) task = {points(kContext), points(targets)};
  return Batch(data, dims);
}

// Times `work`, which does so many items with a fresh stream for each task.
template <typename Work>
void Time(benchmark::State& state, int64_t items, int64_t tasks,
          const Work& work) {
  Random random(2);
  for ([[maybe_unused]] auto iteration : state) {
    random = random.Fork("next");
    benchmark::DoNotOptimize(work(ForkEach({&random, 1}, 0, tasks)));
  }
  state.SetItemsProcessed(state.iterations() * items);
}

void TimeTraining(benchmark::State& state, const std::string& model_text) {
  const auto recipe = Parse<Recipe>(absl::StrFormat(
      "data { [np.sawtooth] {} } sizes { min_context: %d max_context: %d "
      "targets: %d }"
      "training { tasks: 1000000000 batch_size: %d learning_rate: 3e-4 }",
      kContext, kContext, kTargets, BatchSize()));
  const auto data = DataRegistry::Create(recipe.data()).value();
  const auto model = MakeModel(model_text);
  ObjectiveConfig objective_config;
  SelectPlugin(model->default_objective(), objective_config);
  const auto objective = ObjectiveRegistry::Create(objective_config).value();
  Trainer trainer(recipe, *data, *objective, *model);
  int64_t step = 0;
  Time(state, BatchSize(), 0,
       [&](Streams) { return trainer.Step(step++).value(); });
}

void TimePrediction(benchmark::State& state, const Task& task, int64_t items) {
  const int dims = task.targets.inputs.x.size(2);
  const auto model = MakeModel(ConvCnp(dims), dims);
  const c10::NoGradGuard no_gradients;
  Time(state, items, 0, [&](Streams) {
    const auto prediction = model->Predict(task.context, task.targets.inputs);
    return std::pair(prediction->Mean(), prediction->Variance());
  });
}

void TimeScore(benchmark::State& state, const std::string& model_text,
               const std::string& deployment_text, int tasks, int64_t items) {
  const auto model = MakeModel(model_text);
  const auto deployment = MakeDeployment(deployment_text);
  const Task task = UniformTasks(tasks, kTargets, 1);
  Time(state, items, tasks, [&](Streams streams) {
    return deployment->LogLikelihood(*model, task, streams);
  });
}

void TimeChains(benchmark::State& state, int chains) {
  TimeScore(
      state, ArDnp(),
      absl::StrFormat("[np.denoising] { model_chains: %d noising_chains: 0 }",
                      chains),
      1, chains);
}

void TimeSamples(benchmark::State& state, const Task& task, int samples) {
  const int dims = task.targets.inputs.x.size(2);
  const auto model = MakeModel(ConvCnp(dims), dims);
  const auto deployment = MakeDeployment("[np.autoregressive] {}");
  Time(state, samples * task.targets.inputs.size(), 1, [&](Streams streams) {
    return deployment->Sample(*model, task.context, task.targets.inputs,
                              samples, streams);
  });
}

template <typename Run>
auto* Add(const std::string& name, Run run) {
  return benchmark::RegisterBenchmark(name, run)->UseRealTime()->Unit(
      benchmark::kMillisecond);
}

void AddBenchmarks() {
  using benchmark::State;
  Add("train_conv_cnp", [](State& state) { TimeTraining(state, ConvCnp()); });
  Add("train_ar_dnp", [](State& state) { TimeTraining(state, ArDnp()); });
  Add("predict_one", [](State& state) {
    TimePrediction(state, UniformTasks(1, kTargets, 1), 1);
  });
  Add("dnp_samples", [](State& state) { TimeChains(state, kChains); });
  Add("ar_score_1d", [](State& state) {
    TimeScore(state, ConvCnp(), "[np.autoregressive] {}", BatchSize(),
              BatchSize() * kTargets);
  });
  Add("ar_sample_1d", [](State& state) {
    TimeSamples(state, UniformTasks(1, 500, 1), BatchSize());
  });
  Add("ar_sample_2d", [](State& state) {
    TimeSamples(state, UniformTasks(1, 100, 2), std::max(1, BatchSize() / 4));
  });
}

}  // namespace
}  // namespace np

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  absl::ParseCommandLine(argc, argv);
  at::set_num_threads(absl::GetFlag(FLAGS_threads));
  np::AddBenchmarks();
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
