#ifndef NP_EVAL_PIPELINE_H_
#define NP_EVAL_PIPELINE_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "np/core/data_set.h"
#include "np/core/deployment.h"
#include "np/core/model.h"
#include "np/core/objective.h"
#include "np/eval/config.pb.h"
#include "np/eval/config_file.h"
#include "np/train/recipe.pb.h"

namespace np {

// The plugins that a config names, created and checked against each other.
struct Pipeline {
  struct Row {
    std::string name;
    std::unique_ptr<Deployment> deployment;
  };

  struct Entry {
    std::string name;
    Recipe recipe;  // Resolved.
    std::unique_ptr<Model> model;
    // Null if the model is not trainable.
    std::unique_ptr<Objective> objective;
    std::vector<Row> rows;
  };

  static absl::StatusOr<Pipeline> Assemble(const ConfigFile& file);

  // Drops the other rows, and the entries that are left with none.
  absl::Status KeepOnly(const std::vector<std::string>& row_names);

  // With every default written out. It assembles to the same pipeline.
  Config config;
  std::unique_ptr<DataSet> data;
  std::vector<Entry> entries;
};

}  // namespace np

#endif  // NP_EVAL_PIPELINE_H_
