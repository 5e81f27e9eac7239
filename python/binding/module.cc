// ardnp._core, whose types are in _core.pyi.

#include <ATen/ops/from_blob.h>
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "google/protobuf/json/json.h"
#include "np/core/options.h"
#include "np/core/text_proto.h"
#include "np/eval/evaluate.h"
#include "np/fit/fit.h"
#include "np/fit/one_model.h"
#include "np/fit/predict.h"
#include "np/fit/suggest.h"
#include "python/binding/call.h"
#include "python/binding/sources.h"

namespace np {
namespace {

namespace fs = std::filesystem;
namespace nb = nanobind;

using Names = std::vector<std::string>;

absl::Status Parse(std::string_view name, const std::string& text,
                   google::protobuf::Message& message) {
  ABSL_RETURN_IF_ERROR(ParseTextProto(text, message)).SetPrepend()
      << name << ", line ";
  return absl::OkStatus();
}

nb::ndarray<nb::numpy, double> AsNumpy(const at::Tensor& tensor) {
  const nb::capsule owner(new at::Tensor(tensor), [](void* kept) noexcept {
    delete static_cast<at::Tensor*>(kept);
  });
  const std::vector<size_t> shape(tensor.sizes().begin(), tensor.sizes().end());
  return {tensor.data_ptr(), shape.size(), shape.data(), owner,
          tensor.strides().data()};
}

// Answers the query of the two sources, and gives its warnings to Python.
template <typename Answer>
auto Ask(const FittedModel& fitted, const Source& context,
         const Source& targets, const Answer& answer) {
  const Loan known(context, "<context>", fitted.columns());
  const Loan asked(targets, "<targets>", fitted.columns());
  Names warnings;
  auto found = ValueOf(0, [&]() -> std::invoke_result_t<Answer, Query> {
    ABSL_ASSIGN_OR_RETURN(const Query query,
                          Query::Read(fitted, known.path(), asked.path()));
    warnings = query.warnings;
    return answer(query);
  });
  for (const std::string& warning : warnings) {
    if (PyErr_WarnFormat(PyExc_UserWarning, 2, "%s", warning.c_str()) != 0) {
      throw nb::python_error();
    }
  }
  return found;
}

nb::tuple PredictFor(const FittedModel& fitted, const Source& context,
                     const Source& targets, const Request& request) {
  const Predictions found =
      Ask(fitted, context, targets,
          [&](const Query& query) { return Predict(fitted, query, request); });
  return nb::make_tuple(AsNumpy(found.values), found.log_likelihood);
}

nb::tuple SuggestFor(const FittedModel& fitted, const Source& context,
                     const Source& targets, const Source& candidates,
                     int64_t count) {
  const Loan sites(candidates, "<candidates>", fitted.columns());
  const Suggestions found =
      Ask(fitted, context, targets, [&](const Query& query) {
        return Suggest(fitted, query, sites.path(), count);
      });
  const Table added = {.rows = count, .columns = found.columns};
  nb::dict columns;
  for (size_t i = 0; i < added.columns.size(); ++i) {
    columns[added.columns[i].name.c_str()] = added.Doubles(i);
  }
  return nb::make_tuple(found.rows, columns);
}

FittedModel Create(const std::string& text,
                   const std::map<std::string, Array>& arrays) {
  return ValueOf(0, [&]() -> absl::StatusOr<FittedModel> {
    Recipe recipe;
    ABSL_RETURN_IF_ERROR(Parse("the recipe", text, recipe));
    NamedTensors weights;
    for (const auto& [name, array] : arrays) {
      weights[name] =
          at::from_blob(const_cast<double*>(array.data()),
                        {array.shape_ptr(), array.ndim()}, at::kDouble);
    }
    return FittedModel::Create(std::move(recipe), weights);
  });
}

FittedModel TrainModel(const std::string& data, const std::string& model,
                       const std::string& sizes, const std::string& training,
                       const std::string& deployment, uint64_t seed,
                       const std::string& device, int threads,
                       const nb::object& next, std::pair<int, int> shape) {
  return Supply(next, shape.first, shape.second).During([&] {
    return ValueOf(threads, [&]() -> absl::StatusOr<FittedModel> {
      Recipe recipe;
      DeploymentConfig deployed;
      recipe.set_seed(seed);
      ABSL_RETURN_IF_ERROR(Parse("data", data, *recipe.mutable_data()));
      ABSL_RETURN_IF_ERROR(Parse("model", model, *recipe.mutable_model()));
      ABSL_RETURN_IF_ERROR(Parse("sizes", sizes, *recipe.mutable_sizes()));
      ABSL_RETURN_IF_ERROR(
          Parse("training", training, *recipe.mutable_training()));
      ABSL_RETURN_IF_ERROR(Parse("deployment", deployment, deployed));
      return TrainOneModel(recipe, deployed, device);
    });
  });
}

void FitTable(const Source& data, const Source& test_tasks,
              const std::optional<fs::path>& config_file,
              const std::string& json, std::optional<uint64_t> seed,
              const FitOptions& options, const nb::object& next,
              std::pair<int, int> shape) {
  const TableData& no_names = TableData::default_instance();
  const Loan rows(data, "<data>", no_names);
  const Loan tests(test_tasks, "<test_tasks>", no_names);
  Supply(next, shape.first, shape.second).During([&] {
    Call(options.threads, [&]() -> absl::Status {
      TableData columns;
      ABSL_RETURN_IF_ERROR(google::protobuf::json::JsonStringToMessage(
          json, &columns, {.case_insensitive_enum_parsing = true}));
      if (data) columns.set_path(rows.path().string());
      if (test_tasks) columns.set_test_tasks(tests.path().string());
      ABSL_ASSIGN_OR_RETURN(Config config,
                            FitConfig(config_file.value_or(""), columns, seed));
      return Fit(std::move(config), options).status();
    });
  });
}

// Also gives the options their folders.
absl::StatusOr<ConfigFile> OpenConfig(const fs::path& name,
                                      const std::string& change,
                                      const fs::path& shipped,
                                      EvalOptions& options) {
  options.ChooseFolders(name.stem());
  options.shipped_models = shipped / "models";
  return ConfigFile::Read(FindConfig(name, "", shipped), change, shipped);
}

fs::path EvaluateConfig(const fs::path& name, const std::string& change,
                        const fs::path& shipped, EvalOptions options) {
  Call(options.threads, [&]() -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(const ConfigFile file,
                          OpenConfig(name, change, shipped, options));
    return Evaluate(file, options).status();
  });
  return options.output_dir;
}

FittedModel LoadExperiment(const fs::path& name, const std::string& change,
                           const fs::path& shipped, EvalOptions options,
                           const std::string& experiment) {
  return ValueOf(0, [&]() -> absl::StatusOr<FittedModel> {
    ABSL_ASSIGN_OR_RETURN(const ConfigFile file,
                          OpenConfig(name, change, shipped, options));
    return FindStoredModel(file, experiment, options);
  });
}

void BindOptions(nb::module_& module) {
  nb::class_<Request>(module, "Request")
      .def(nb::init<bool, bool, int64_t, bool, uint64_t, std::string>(),
           nb::arg("moments") = false, nb::arg("quantiles") = false,
           nb::arg("samples") = 0, nb::arg("likelihood") = false,
           nb::arg("seed") = 0, nb::arg("deployment") = "")
      .def("names", &Request::Names);
  nb::class_<FitOptions>(module, "FitOptions")
      .def(nb::init<>())
      .def_rw("output_dir", &FitOptions::output_dir)
      .def_rw("minutes", &FitOptions::minutes)
      .def_rw("steps", &FitOptions::steps)
      .def_rw("only", &FitOptions::only)
      .def_rw("threads", &FitOptions::threads);
  nb::class_<EvalOptions>(module, "EvalOptions")
      .def(nb::init<>())
      .def_rw("output_dir", &EvalOptions::output_dir)
      .def_rw("model_dir", &EvalOptions::model_dir)
      .def_rw("only", &EvalOptions::only)
      .def_rw("retrain", &EvalOptions::retrain)
      .def_rw("test_tasks", &EvalOptions::test_tasks)
      .def_rw("threads", &EvalOptions::threads)
      .def_rw("device", &EvalOptions::device);
}

void BindModel(nb::module_& module) {
  const auto context = nb::arg("context").none();
  nb::class_<FittedModel>(module, "FittedModel")
      .def("columns",
           [](const FittedModel& fitted) {
             const TableData& columns = fitted.columns();
             const auto list = [](const auto& names) {
               return Names(names.begin(), names.end());
             };
             return nb::make_tuple(list(columns.task()), list(columns.input()),
                                   list(columns.covariate()),
                                   list(columns.output()),
                                   list(columns.side()));
           })
      .def("recipe",
           [](const FittedModel& fitted) { return ToText(fitted.recipe()); })
      .def("save",
           [](const FittedModel& fitted, const fs::path& path) {
             Call(0, [&] { return fitted.Save(path); });
           })
      .def("predict", &PredictFor, context, nb::arg("targets"),
           nb::arg("request"))
      .def("suggest", &SuggestFor, context, nb::arg("targets"),
           nb::arg("candidates"), nb::arg("count"));
}

void BindFunctions(nb::module_& module) {
  const auto any = nb::arg().none();
  module.def("load", [](const fs::path& path) {
    return ValueOf(0, [&] { return FittedModel::Load(path); });
  });
  module.def("load_experiment", &LoadExperiment);
  module.def("create", &Create);
  module.def("evaluate", &EvaluateConfig);
  module.def("train", &TrainModel, any, any, any, any, any, any, any, any, any,
             any);
  module.def("fit", &FitTable, any, any, any, any, any, any, any, any);
}

}  // namespace
}  // namespace np

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  module.attr("version") = NP_VERSION;
  np::BindOptions(module);
  np::BindModel(module);
  np::BindFunctions(module);
}
