// The speed benchmarks. tools/reference/compare_speed.py runs those that the
// Python reference has beside it.

#include <ATen/Parallel.h>
#include <benchmark/benchmark.h>
#include <c10/core/GradMode.h>

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <ranges>
#include <string>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "np/core/device.h"
#include "np/core/model_file.h"
#include "np/fit/one_model.h"
#include "np/testing/fixtures.h"
#include "np/train/trainer.h"
#include "tools/command_line.h"

ABSL_FLAG(int, threads, 2, "Threads.");
ABSL_FLAG(int, channels, 64, "Channels of the U-Net.");
ABSL_FLAG(int, kernel, 5, "Kernel size of the U-Net.");
ABSL_FLAG(int, batch, 16, "Tasks in a batch, or autoregressive samples.");
ABSL_FLAG(bool, bfloat16, false, "Multiplies in bfloat16.");
ABSL_FLAG(std::string, device, "cpu", "cpu, cuda or cuda:N.");
ABSL_FLAG(bool, trained, false,
          "Gives the thesis's models their shipped weights. The kernels skip "
          "zeros, so "
          "these run faster than fresh weights.");

namespace np {
namespace {

using benchmark::State;

constexpr int kContext = 15;
constexpr int kTargets = 50;
constexpr char kAutoregressive[] = "[np.autoregressive] {}";

int BatchSize() { return absl::GetFlag(FLAGS_batch); }

void LoadShipped(const std::string& name, Model& model) {
  const absl::StatusOr<FittedModel> shipped = FindStoredModel(
      ConfigFile::Read(ConfigsDir() / "sawtooth_ardnp.pbtxt").value(), name,
      {.model_dir = ConfigsDir() / "models"});
  if (!shipped.ok()) ExitWithWrongUsage(shipped.status().message());
  const absl::Status fits =
      LoadWeights(shipped->model().Parameters(), model.Parameters());
  if (!fits.ok()) ExitWithWrongUsage(fits.message());
}

// The models by name, with NETWORK for a U-Net's options. They have the sizes
// of the reference's, and latent ones take 20 draws.
const std::map<std::string, std::string> kModels = [] {
  const std::string attention = "encoder { [np.attention] {} }";
  const std::string low_rank = "head { [np.low_rank] {} }";
  const std::string finite =
      "network { NETWORK domain { lower: -2.5 upper: 2.5 } }";
  const auto lnp = [](const std::string& encoder) {
    return "[np.lnp] { samples: 20 layers: 6 encoder { [np." + encoder +
           "] { decoder_layers: 0 } } "
           "latent_encoder { [np.deep_set] { decoder_layers: 3 } } }";
  };
  return std::map<std::string, std::string>{
      {"conv_cnp", "[np.conv_cnp] { network { NETWORK } }"},
      {"conv_gnp", "[np.conv_gnp] { network { NETWORK } }"},
      {"ar_dnp",
       "[np.ar_dnp] { base { [np.conv_gnp] { network { NETWORK } } } }"},
      {"conv_lnp", "[np.conv_lnp] { samples: 20 " + finite + " }"},
      {"full_conv_gnp", "[np.full_conv_gnp] { " + finite + " }"},
      {"cnp", "[np.cnp] {}"},
      {"gnp", "[np.cnp] { " + low_rank + " }"},
      {"lnp", lnp("deep_set")},
      {"acnp", "[np.cnp] { " + attention + " }"},
      {"agnp", "[np.cnp] { " + attention + low_rank + " }"},
      {"alnp", lnp("attention")},
      {"tnp", "[np.cnp] { encoder { [np.transformer] {} } }"}};
}();

std::unique_ptr<Model> ModelFromFlags(const std::string& name, int dims = 1) {
  const std::string network = absl::StrFormat(
      "points_per_unit: %d levels: %d channels: %d kernel: %d bfloat16: %v",
      dims == 1 ? 64 : 32, dims == 1 ? 6 : 5, absl::GetFlag(FLAGS_channels),
      absl::GetFlag(FLAGS_kernel), absl::GetFlag(FLAGS_bfloat16));
  std::unique_ptr<Model> model =
      MakeModel(absl::StrReplaceAll(kModels.at(name), {{"NETWORK", network}}),
                {.input_dims = dims});
  const bool shipped =
      name == "conv_cnp" || name == "conv_gnp" || name == "ar_dnp";
  if (absl::GetFlag(FLAGS_trained) && shipped && dims == 1) {
    LoadShipped(name, *model);
  }
  MoveTo(OpenDevice(absl::GetFlag(FLAGS_device)).value(), *model);
  return model;
}

// Inputs are uniform on [-extent, extent].
std::unique_ptr<DataSet> Sawtooth(double extent = 2) {
  return DataRegistry::Create(
             Parse<DataConfig>(absl::StrFormat(
                 "[np.sawtooth] { layout { min_input: %f max_input: %f } }",
                 -extent, extent)))
      .value();
}

Task Waves(int tasks, int64_t targets, double extent = 2) {
  std::vector<TaskData> data;
  for (const Random& random : MakeStreams(tasks)) {
    data.push_back(Sawtooth(extent)->Draw(kContext, targets, random));
  }
  return Batch(data, 1);
}

Task Field(int64_t targets, double extent = 2) {
  return RandomBatch({.input_dims = 2}, {kContext}, targets, 0, extent);
}

// Targets on a square grid, one in each cell of the lattice.
Task Grid(int side) {
  Task task = Field(side * side, side / 64.0);
  auto x = task.targets.inputs.x.accessor<double, 3>()[0];
  for (int n = 0; n < side * side; ++n) {
    const auto [row, column] = std::div(n, side);
    x[n][0] = (row - side / 2.0) / 32;
    x[n][1] = (column - side / 2.0) / 32;
  }
  return task;
}

// Times work(iteration), which does so many items.
template <typename Work>
void Time(State& state, int64_t items, const Work& work) {
  int64_t iteration = 0;
  while (state.KeepRunning()) benchmark::DoNotOptimize(work(iteration++));
  state.SetItemsProcessed(state.iterations() * items);
}

void TimeTraining(State& state, const std::string& name) {
  const auto recipe = Parse<Recipe>(
      absl::StrFormat("sizes { min_context: %d max_context: %d targets: %d }"
                      "training { tasks: 1000000000 batch_size: %d }",
                      kContext, kContext, kTargets, BatchSize()));
  const auto data = Sawtooth();
  const auto model = ModelFromFlags(name);
  const auto objective = DefaultObjective(*model);
  const FastConvolutions as_in_training;
  const OwnQueue queue(DeviceOf(*model));
  Trainer trainer(recipe, *data, *objective, *model);
  Time(state, BatchSize(),
       [&](int64_t step) { return trainer.Step(step).value(); });
}

void TimePrediction(State& state, const Task& task, int64_t items,
                    const std::string& name = "conv_cnp") {
  const auto model = ModelFromFlags(name, task.targets.inputs.x.size(2));
  const c10::NoGradGuard no_gradients;
  Time(state, items, [&](int64_t /*iteration*/) {
    const auto prediction = model->Predict(task.context, task.targets.inputs);
    return std::pair(prediction->Mean(), prediction->Variance());
  });
}

void TimeScore(State& state, const std::string& name,
               const std::string& deployment_text, int tasks, int64_t items) {
  const auto model = ModelFromFlags(name);
  const auto deployment = MakeDeployment(deployment_text);
  const Task task = Waves(tasks, kTargets);
  Time(state, items, [&](int64_t iteration) {
    return deployment->LogLikelihood(*model, task,
                                     MakeStreams(tasks, iteration));
  });
}

void TimeChains(State& state, int chains) {
  TimeScore(
      state, "ar_dnp",
      absl::StrFormat("[np.denoising] { model_chains: %d noising_chains: 0 }",
                      chains),
      1, chains);
}

void TimeSamples(State& state, const Task& task, int samples) {
  const auto model = ModelFromFlags("conv_cnp", task.targets.inputs.x.size(2));
  const auto deployment = MakeDeployment(kAutoregressive);
  Time(state, samples * task.targets.inputs.size(), [&](int64_t iteration) {
    return deployment->Sample(*model, task.context, task.targets.inputs,
                              samples, MakeStreams(1, iteration));
  });
}

auto* Add(const std::string& name, const std::function<void(State&)>& run) {
  return benchmark::RegisterBenchmark(name, run)->UseRealTime()->Unit(
      benchmark::kMillisecond);
}

void AddBenchmarks() {
  Add("train_conv_cnp", [](State& state) { TimeTraining(state, "conv_cnp"); });
  Add("train_ar_dnp", [](State& state) { TimeTraining(state, "ar_dnp"); });
  Add("predict_one",
      [](State& state) { TimePrediction(state, Waves(1, kTargets), 1); });
  Add("dnp_samples", [](State& state) { TimeChains(state, 256); });
  Add("ar_score_1d", [](State& state) {
    TimeScore(state, "conv_cnp", kAutoregressive, BatchSize(),
              BatchSize() * kTargets);
  });
  Add("ar_sample_1d",
      [](State& state) { TimeSamples(state, Waves(1, 500), BatchSize()); });
  Add("ar_sample_2d", [](State& state) {
    TimeSamples(state, Field(100), std::max(1, BatchSize() / 4));
  });

  for (const std::string& name : std::views::keys(kModels)) {
    if (name == "conv_cnp" || name == "ar_dnp") continue;
    Add("family_train_" + name,
        [&name](State& state) { TimeTraining(state, name); });
    Add("family_predict_" + name, [&name](State& state) {
      TimePrediction(state, Waves(1, kTargets), 1, name);
    });
  }

  // How costs grow. The domain grows with the targets, at 12.5 for each unit.
  Add("scale_ar_targets",
      [](State& state) {
        TimeSamples(state, Waves(1, state.range(), state.range() / 25.0), 1);
      })
      ->RangeMultiplier(10)
      ->Range(100, 100'000);
  Add("scale_ar_grid", [](State& state) {
    TimeSamples(state, Grid(state.range()), 1);
  })->Arg(256);
  Add("scale_predict_1d", [](State& state) {
    TimePrediction(state, Waves(1, state.range(), state.range() / 25.0),
                   state.range());
  })->Arg(1'000'000);
  Add("scale_predict_2d", [](State& state) {
    TimePrediction(state, Grid(state.range()), state.range() * state.range());
  })->Arg(1'000);
  Add("scale_dnp_chains", [](State& state) {
    TimeChains(state, state.range());
  })->Arg(50'000);
}

}  // namespace
}  // namespace np

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  absl::ParseCommandLine(argc, argv);
  at::set_num_threads(absl::GetFlag(FLAGS_threads));
  np::KeepFreedMemory();
  np::AddBenchmarks();
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
