#include "np/eval/score_store.h"

#include <ATen/ops/tensor.h>

#include <iostream>
#include <optional>
#include <span>
#include <string>

#include "absl/crc/crc32c.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "np/core/model_file.h"
#include "np/core/options.h"
#include "np/core/program.h"
#include "np/core/ranks.h"
#include "np/eval/score.h"

namespace np {
namespace {

uint32_t TasksChecksum(const TestSet& test_set) {
  absl::crc32c_t sum{0};
  const auto add = [&sum](const auto& values) {
    sum = absl::ExtendCrc32c(sum, absl::StrCat(values.size()));
    sum = absl::ExtendCrc32c(sum, {reinterpret_cast<const char*>(values.data()),
                                   std::span(values).size_bytes()});
  };
  for (size_t i = 0; i < test_set.tasks.size(); ++i) {
    add(test_set.names[i]);
    for (const PointList* points :
         {&test_set.tasks[i].context, &test_set.tasks[i].targets}) {
      add(points->x);
      add(points->channel);
      add(points->y);
    }
  }
  return static_cast<uint32_t>(sum);
}

// What the scores depend on besides the config and the program. Drawn tasks do
// not count, since their last digits depend on the processor.
std::string Origin(const Study::Row& row, const TestSet& test_set) {
  std::string origin =
      absl::StrCat(test_set.drawn ? 0 : TasksChecksum(test_set));
  for (const Pipeline::Entry* entry : row.entries) {
    absl::StrAppend(&origin, " ", Checksum({"", entry->model->Parameters()}));
  }
  return origin;
}

// A file that cannot be used costs only the time to score again.
std::optional<Measurement> Read(const std::filesystem::path& path,
                                const std::string& origin, size_t count) {
  const absl::StatusOr<ModelFile> file = ReadModelFile(path);
  if (!file.ok() || file->config != origin) return std::nullopt;
  const std::vector<double> joints = ToVector(file->weights.at("joints"));
  if (joints.size() != count) return std::nullopt;
  return Measurement{joints, file->weights.at("seconds").item<double>(),
                     file->weights.at("passes").item<double>()};
}

absl::Status Write(const std::filesystem::path& path, const std::string& origin,
                   const Measurement& measurement) {
  return WriteModelFile(
      path, {origin,
             {{"joints", at::tensor(measurement.joints, at::kDouble)},
              {"seconds", at::tensor(measurement.seconds, at::kDouble)},
              {"passes", at::tensor(measurement.passes, at::kDouble)}}});
}

}  // namespace

ScoreStore::ScoreStore(const std::filesystem::path& output_dir,
                       const Config& config)
    : folder_(output_dir / absl::StrCat(".scores-", absl::Hex(Fingerprint(
                                                        ToText(config))))) {}

absl::StatusOr<Result> ScoreStore::ScoreOnce(const Study::Row& row,
                                             const TestSet& test_set) const {
  const std::string origin = Origin(row, test_set);
  std::optional<Measurement> measurement =
      Read(PathOf(row), origin, row.entries.size() * test_set.tasks.size());
  if (OnAnyRank(!measurement)) {
    ABSL_ASSIGN_OR_RETURN(measurement, Measure(row, test_set));
    if (Leads()) {
      ABSL_RETURN_IF_ERROR(Write(PathOf(row), origin, *measurement));
    }
  } else {
    std::cerr << "Found the scores of " << row.name() << '\n';
  }
  return ResultOf(row, test_set, measurement.value());
}

bool ScoreStore::HasAll(const Study& study) const {
  for (const Study::Group& group : study.groups) {
    for (const Study::Row& row : group.rows) {
      if (!std::filesystem::exists(PathOf(row))) return false;
    }
  }
  return true;
}

std::filesystem::path ScoreStore::PathOf(const Study::Row& row) const {
  return folder_ /
         absl::StrCat(ProgramChecksum(), "-", Fingerprint(row.name()));
}

}  // namespace np
