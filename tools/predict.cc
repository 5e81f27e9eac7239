#include "np/fit/predict.h"

#include <cstdint>
#include <filesystem>
#include <iostream>
#include <optional>
#include <string>
#include <utility>

#include "absl/flags/flag.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_format.h"
#include "np/core/file.h"
#include "np/fit/answer.h"
#include "np/fit/suggest.h"
#include "tools/command_line.h"

ABSL_FLAG(std::string, model, "", "");
ABSL_FLAG(std::string, context, "", "");
ABSL_FLAG(std::string, targets, "", "");
ABSL_FLAG(std::string, output, "", "");
ABSL_FLAG(int64_t, samples, 0, "");
ABSL_FLAG(uint64_t, seed, 0, "");
ABSL_FLAG(std::string, deployment, "", "");
ABSL_FLAG(std::optional<int64_t>, suggest, std::nullopt, "");
ABSL_FLAG(std::string, candidates, "", "");

namespace np {
namespace {

namespace fs = std::filesystem;

constexpr char kUsage[] = R"(Predicts with a model that fit or eval has made.

  ardnp-predict --model=out/el_nino/model.safetensors \
      --context=examples/known.csv --targets=examples/asked.csv \
      --output=out/forecast.csv --samples=3

  --model=FILE       The model.
  --context=FILE     The measurements to go by. Leave it out if there are none.
  --targets=FILE     The rows to predict. If they have true values, their
                     log-likelihood is printed.
  --output=FILE      Gets those rows, with each output's mean, sd, q025, q500
                     and q975. CSV, or by its name .tsv, .parquet or .nc.
  --samples=N        Adds so many joint samples.
  --seed=N           Of the samples, and of the order in which targets are scored.
  --deployment=TEXT  How to sample and score, such as '[np.direct] {}'.
  --suggest=K        Writes instead the K sites where new sensors would tell most
                     about the targets.
  --candidates=FILE  The sites to choose from. By default, the targets' own.
)";

void CheckUsage() {
  const fs::path output = absl::GetFlag(FLAGS_output);
  if (absl::GetFlag(FLAGS_model).empty() ||
      absl::GetFlag(FLAGS_targets).empty() || output.empty()) {
    ExitWithWrongUsage("--model, --targets and --output are needed");
  }
  for (const auto* flag :
       {&FLAGS_model, &FLAGS_context, &FLAGS_targets, &FLAGS_candidates}) {
    if (std::error_code missing;
        fs::equivalent(output, absl::GetFlag(*flag), missing)) {
      ExitWithWrongUsage("--output would replace a file that is read");
    }
  }
  RequireRange("samples", absl::GetFlag(FLAGS_samples), 0, kMaxCount);
  if (const auto count = absl::GetFlag(FLAGS_suggest)) {
    RequireRange("suggest", *count, 1, kMaxCount);
    if (absl::GetFlag(FLAGS_samples) > 0) {
      ExitWithWrongUsage("--samples cannot go with --suggest");
    }
  } else if (!absl::GetFlag(FLAGS_candidates).empty()) {
    ExitWithWrongUsage("--candidates needs --suggest");
  }
}

absl::Status Run() {
  const fs::path targets = absl::GetFlag(FLAGS_targets);
  const fs::path output = absl::GetFlag(FLAGS_output);
  ABSL_ASSIGN_OR_RETURN(const FittedModel fitted,
                        FittedModel::Load(absl::GetFlag(FLAGS_model)));
  ABSL_ASSIGN_OR_RETURN(
      const Query query,
      Query::Read(fitted, absl::GetFlag(FLAGS_context), targets));
  for (const std::string& warning : query.warnings) {
    std::cerr << "WARNING: " << warning << '\n';
  }
  ABSL_RETURN_IF_ERROR(CheckWritable(fs::absolute(output).parent_path()));
  if (const auto count = absl::GetFlag(FLAGS_suggest)) {
    const fs::path candidates = absl::GetFlag(FLAGS_candidates);
    ABSL_ASSIGN_OR_RETURN(
        Suggestions found,
        Suggest(fitted, query, candidates.empty() ? targets : candidates,
                *count));
    return WriteAnswer(std::move(found.sites), std::move(found.columns),
                       fitted.columns(), output);
  }
  const Request request = {.samples = absl::GetFlag(FLAGS_samples),
                           .seed = absl::GetFlag(FLAGS_seed),
                           .deployment = absl::GetFlag(FLAGS_deployment)};
  ABSL_ASSIGN_OR_RETURN(const Predictions found,
                        Predict(fitted, query, request));
  ABSL_RETURN_IF_ERROR(WriteAnswer(query.table,
                                   AsColumns(fitted, request, found),
                                   fitted.columns(), output));
  if (found.log_likelihood) {
    absl::PrintF("log_likelihood: %.6f\n", *found.log_likelihood);
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace np

int main(int argc, char** argv) {
  np::StartTool(argc, argv, np::kUsage);
  np::CheckUsage();
  np::KeepFreedMemory();
  return np::ExitStatus(np::Run());
}
