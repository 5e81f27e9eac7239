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

// Writes out the defaults, but not what experiments inherit from the config, so
// that an override still reaches them.
Config WithDefaults(Config config);

// The plugins that a config names, created and checked against each other.
struct Pipeline {
  struct Row {
    std::string name;
    DeploymentConfig options;  // Resolved.
    std::unique_ptr<Deployment> deployment;
    bool truth = false;
  };

  struct Entry {
    std::string name;
    Recipe recipe;  // Resolved.
    std::shared_ptr<const DataSet> data;
    std::unique_ptr<Model> model;
    // Null if the model is not trainable.
    std::unique_ptr<Objective> objective;
    std::vector<Row> rows;
  };

  // For a config without sweeps. `repeat` is added to the seed of the models.
  // A caller that has created the config's data may pass it.
  static absl::StatusOr<Pipeline> Assemble(
      const ConfigFile& file, int repeat = 0,
      std::shared_ptr<const DataSet> data = nullptr);

  // With every default written out. It assembles to the same pipeline.
  Config config;
  std::shared_ptr<const DataSet> data;
  std::shared_ptr<const DataSet> test_data;
  std::vector<Entry> entries;
};

}  // namespace np

#endif  // NP_EVAL_PIPELINE_H_
