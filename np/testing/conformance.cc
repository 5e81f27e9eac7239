#include "np/testing/conformance.h"

#include <c10/core/GradMode.h>

#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "np/core/device.h"
#include "np/core/errors.h"
#include "np/core/objective.h"
#include "np/testing/expectations.h"
#include "np/testing/model_checks.h"

namespace np {
namespace {

constexpr int64_t kTargets = 7;

std::vector<Check> DataChecks(const DataConfig& config) {
  const std::shared_ptr<DataSet> data = DataRegistry::Create(config).value();
  const auto draw = [data](int64_t context_size, uint64_t seed) {
    const TaskData task = data->Draw(context_size, kTargets, Random(seed));
    return Batch({&task, 1}, data->shape().input_dims);
  };
  const bool finite = !data->TestTasks(20, kTargets, Random(0)).empty();
  const auto sizes = [draw, finite, shape = data->shape()] {
    for (const int64_t size : {0, 1, 20}) {
      const Task task = draw(size, 0);
      for (int c = 0; c < shape.outputs; ++c) {
        const auto known =
            task.context.inputs.channel.eq(c).sum().item<int64_t>();
        const auto asked =
            task.targets.inputs.channel.eq(c).sum().item<int64_t>();
        TORCH_CHECK(finite ? known + asked <= size + kTargets
                           : known == size && asked == kTargets,
                    "output ", c, " has the wrong number of points");
      }
      const Points all = Join(task.context, task.targets);
      ExpectFinite(all.inputs.x, "an input");
      ExpectFinite(all.y, "a value");
    }
  };
  const auto seeds = [draw] {
    const at::Tensor y = draw(5, 1).targets.y;
    TORCH_CHECK(draw(5, 1).targets.y.equal(y), "one seed gave two tasks");
    TORCH_CHECK(!draw(5, 2).targets.y.equal(y), "two seeds gave one task");
  };
  return {{"Sizes", sizes}, {"SameSeed", seeds}};
}

// A random function of a batch, whose result starts with an axis of tasks
// and may end with one of targets.
using Function = std::function<at::Tensor(const Model&, const Task&, Streams)>;

// A model on a GPU comes with its copy `on_cpu`.
std::vector<Check> FunctionChecks(const std::shared_ptr<Model>& model,
                                  const Function& function,
                                  const std::shared_ptr<Model>& on_cpu) {
  const Task task = InSupport(*model, RandomBatch({}, {5, 9, 0}, kTargets));
  const auto run = [function, model](const Task& batch) {
    return function(*model, batch, MakeStreams(batch.targets.inputs.tasks()));
  };
  const auto small_contexts = [run, model] {
    for (const int64_t size : {0, 1}) {
      ExpectFinite(run(InSupport(*model, RandomBatch({}, {size}, kTargets))),
                   "the result");
    }
  };
  const auto padding = [run, task] {
    const at::Tensor padded =
        run({WithPadding(task.context), WithPadding(task.targets)});
    ExpectClose(padded.slice(-1, 0, kTargets), run(task), "the result");
  };
  const auto other_tasks = [run, task] {
    ExpectClose(run(FirstTask(task)), run(task).slice(0, 0, 1), "the result");
  };
  const auto same_seed = [run, task] {
    TORCH_CHECK(run(task).equal(run(task)), "results differ");
  };
  const auto same_on_cpu = [=] {
    ExpectClose(
        run(task),
        function(*on_cpu, task, MakeStreams(task.targets.inputs.tasks())),
        "the result");
  };
  std::vector<Check> checks = {{"SmallContexts", small_contexts},
                               {"Padding", padding},
                               {"OtherTasks", other_tasks},
                               {"SameSeed", same_seed}};
  if (on_cpu) checks.push_back({"SameOnCpu", same_on_cpu});
  return checks;
}

}  // namespace

absl::Status Check::Run() const {
  return CatchErrors([this] {
    const c10::NoGradGuard no_gradients;
    body();
    return absl::OkStatus();
  });
}

std::vector<Check> ChecksFor(const ConformanceCase& plugins,
                             at::Device device) {
  std::vector<Check> checks;
  const auto add = [&checks](std::string_view group,
                             const std::vector<Check>& more) {
    for (const Check& check : more) {
      checks.push_back({absl::StrCat(group, "_", check.name), check.body});
    }
  };
  if (plugins.has_data()) add("Data", DataChecks(plugins.data()));
  if (!plugins.has_model()) return checks;

  const std::shared_ptr<Model> model =
      ModelRegistry::Create(plugins.model(), {}, Random(0)).value();
  MoveTo(device, *model);
  const std::shared_ptr<Model> on_cpu =
      ModelRegistry::Create(plugins.model(), {}, Random(0)).value();
  const auto add_function = [&](std::string_view group,
                                const Function& function) {
    add(group,
        FunctionChecks(model, function, device.is_cpu() ? nullptr : on_cpu));
  };
  add("Model", ModelChecks(plugins.model(), {}, device));
  const Shape wide = {
      .input_dims = std::min(3, model->capabilities().max_input_dims),
      .outputs = 2,
      .side_channels = 1};
  add("WideModel", ModelChecks(plugins.model(), wide, device));

  if (plugins.has_objective()) {
    const std::shared_ptr<Objective> objective =
        ObjectiveRegistry::Create(plugins.objective()).value();
    add_function("Objective",
                 [=](const Model& tried, const Task& task, Streams streams) {
                   return objective->Value(tried, task, streams);
                 });
  }
  if (plugins.has_deployment()) {
    const std::shared_ptr<Deployment> deployment =
        DeploymentRegistry::Create(plugins.deployment()).value();
    add_function("Likelihood",
                 [=](const Model& tried, const Task& task, Streams streams) {
                   return deployment->LogLikelihood(tried, task, streams);
                 });
    add_function("Samples",
                 [=](const Model& tried, const Task& task, Streams streams) {
                   return deployment->Sample(tried, task.context,
                                             task.targets.inputs, 3, streams);
                 });
  }
  return checks;
}

}  // namespace np
