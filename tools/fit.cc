#include "np/fit/fit.h"

#include <cstdint>
#include <filesystem>
#include <iostream>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "np/data/table/table.pb.h"
#include "np/eval/eval_options.h"
#include "np/eval/report/report.h"
#include "tools/command_line.h"

using Names = std::vector<std::string>;

ABSL_FLAG(std::string, data, "", "");
ABSL_FLAG(Names, task, {}, "");
ABSL_FLAG(Names, inputs, {}, "");
ABSL_FLAG(Names, outputs, {}, "");
ABSL_FLAG(Names, side, {}, "");
ABSL_FLAG(Names, covariates, {}, "");
ABSL_FLAG(std::string, site, "", "");
ABSL_FLAG(Names, missing, {}, "");
ABSL_FLAG(std::string, values, "", "");
ABSL_FLAG(Names, purpose, {}, "");
ABSL_FLAG(std::string, split_by, "", "");
ABSL_FLAG(std::string, split_time, "", "");
ABSL_FLAG(std::string, test_tasks, "", "");
ABSL_FLAG(std::string, config, "", "");
ABSL_FLAG(std::string, output_dir, "", "");
ABSL_FLAG(std::optional<double>, minutes, std::nullopt, "");
ABSL_FLAG(int64_t, steps, 0, "");
ABSL_FLAG(Names, only, {}, "");
ABSL_FLAG(std::optional<uint64_t>, seed, std::nullopt, "");
ABSL_FLAG(int, threads, 0, "");

namespace np {
namespace {

constexpr char kUsage[] = R"(Fits a model to a table of measurements.

  ardnp-fit --data=examples/el_nino.csv --task=year --inputs=month \
      --outputs=temperature --output_dir=out/el_nino

  --data=FILE           CSV, Parquet or NetCDF.
  --task=COL,...        Names each row's series or field. Leave it out for one.
  --inputs=COL,...      Numbers, dates or times that locate a row.
  --outputs=COL,...     What to predict.
  --output_dir=DIR      Gets model.safetensors, config.pbtxt, results.json and
                        report.html.
  --minutes=M           The most time to take. By default 5.

  --side=COL,...        Further measurements that help, but are not predicted.
  --covariates=COL,...  Numbers or categories that targets have too.
  --site=COL            Names each row's site. By default, its inputs do.
  --missing=N,...       Numbers that stand for a missing value.
  --values=KIND         real (the default), amount, fraction, percent or binary.
  --purpose=KIND,...    interpolate, fill_gaps, forecast or reconstruct. By
                        default, all that suit the columns.
  --split_by=COL        Holds out whole groups of this column, not whole tasks.
  --split_time=COL      Holds out the last rows by this column.
  --test_tasks=FILE     Tests on this table, whose column "role" says context or
                        target, and holds out no rows for that.
  --config=FILE         Gives the options above, as data { [np.table] { ... } }.
  --only=NAME,...       Tries just these networks.
  --steps=N             Limits each model's steps in place of the time, so that
                        a fit repeats exactly.
  --seed=N              Of the split, the weights and the tasks.
  --threads=N           By default, or if 0, one for each core.
)";

// The value of an enum, in any letter case.
template <typename Enum>
Enum Choice(std::string_view flag, std::string_view text) {
  const auto& type = *google::protobuf::GetEnumDescriptor<Enum>();
  const auto* value = type.FindValueByName(absl::AsciiStrToUpper(text));
  if (value == nullptr) {
    ExitWithWrongUsage(absl::StrCat("--", flag, " cannot be ", text));
  }
  return static_cast<Enum>(value->number());
}

TableData TableFromFlags() {
  TableData columns;
  for (const auto& [flag, names] :
       {std::pair{&FLAGS_task, columns.mutable_task()},
        {&FLAGS_inputs, columns.mutable_input()},
        {&FLAGS_outputs, columns.mutable_output()},
        {&FLAGS_side, columns.mutable_side()},
        {&FLAGS_covariates, columns.mutable_covariate()}}) {
    for (const std::string& name : absl::GetFlag(*flag)) {
      names->Add(std::string(absl::StripAsciiWhitespace(name)));
    }
  }
  for (const auto& [flag, name] : {std::pair{&FLAGS_data, "path"},
                                   {&FLAGS_site, "site"},
                                   {&FLAGS_split_by, "split_by"},
                                   {&FLAGS_split_time, "split_time"},
                                   {&FLAGS_test_tasks, "test_tasks"}}) {
    if (absl::GetFlag(*flag).empty()) continue;
    TableData::GetReflection()->SetString(
        &columns, TableData::descriptor()->FindFieldByName(name),
        absl::GetFlag(*flag));
  }
  if (const auto text = absl::GetFlag(FLAGS_values); !text.empty()) {
    columns.set_values(Choice<TableData::Values>("values", text));
  }
  for (const std::string& text : absl::GetFlag(FLAGS_purpose)) {
    columns.add_purpose(Choice<TableData::Purpose>("purpose", text));
  }
  for (const std::string& text : absl::GetFlag(FLAGS_missing)) {
    double mark = 0;
    if (!absl::SimpleAtod(text, &mark)) {
      ExitWithWrongUsage("--missing takes numbers");
    }
    columns.add_missing(mark);
  }
  return columns;
}

FitOptions OptionsFromFlags() {
  const std::optional<double> minutes = absl::GetFlag(FLAGS_minutes);
  FitOptions options = {.output_dir = absl::GetFlag(FLAGS_output_dir),
                        .steps = absl::GetFlag(FLAGS_steps),
                        .only = absl::GetFlag(FLAGS_only),
                        .threads = absl::GetFlag(FLAGS_threads)};
  if (options.output_dir.empty()) ExitWithWrongUsage("--output_dir is needed");
  RequireRange("steps", options.steps, 0, 1e9);
  RequireRange("threads", options.threads, 0, kMaxThreads);
  if (minutes) {
    RequireRange("minutes", *minutes, 0.01, kMaxMinutes);
    if (options.steps > 0) {
      ExitWithWrongUsage("--minutes cannot go with --steps");
    }
    options.minutes = *minutes;
  }
  return options;
}

absl::Status Run() {
  const FitOptions options = OptionsFromFlags();
  ABSL_ASSIGN_OR_RETURN(Config config,
                        FitConfig(absl::GetFlag(FLAGS_config), TableFromFlags(),
                                  absl::GetFlag(FLAGS_seed)));
  const TableData& columns = config.data().GetExtension(table);
  if (!columns.has_path() || columns.input().empty() ||
      columns.output().empty()) {
    ExitWithWrongUsage("--data, --inputs and --outputs are needed");
  }
  ABSL_ASSIGN_OR_RETURN(const Evaluation evaluation,
                        Fit(std::move(config), options));
  std::cout << FormatTable(evaluation) << "\nModel:  "
            << (options.output_dir / "model.safetensors").string()
            << "\nReport: " << (options.output_dir / "report.html").string()
            << '\n';
  return absl::OkStatus();
}

}  // namespace
}  // namespace np

int main(int argc, char** argv) {
  np::StartTool(argc, argv, np::kUsage);
  np::KeepFreedMemory();
  return np::ExitStatus(np::Run());
}
