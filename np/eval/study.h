#ifndef NP_EVAL_STUDY_H_
#define NP_EVAL_STUDY_H_

#include <filesystem>
#include <list>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "np/eval/config_file.h"
#include "np/eval/pipeline.h"
#include "np/eval/report/results.h"
#include "np/eval/test_set.h"

namespace np {

// All that a config asks for, over its sweeps and seeds. A model or a result
// that several combinations share is here once.
struct Study {
  struct Row {
    std::string name() const { return JoinName(series, settings); }

    // The result's name in the config.
    std::string series;
    // Those that it depends on.
    std::vector<Setting> settings;
    const Deployment* deployment = nullptr;
    // One for each seed.
    std::vector<const Pipeline::Entry*> entries;
    bool truth = false;
  };

  // The rows that are scored on the same test tasks, those of `pipeline`.
  struct Group {
    // Its test tasks, or those of a file.
    absl::StatusOr<TestSet> MakeTests(const std::filesystem::path& file) const {
      return MakeTestSet(pipeline->config, *pipeline->test_data, file);
    }

    const Pipeline* pipeline = nullptr;
    std::vector<Row> rows;
  };

  // `only` replaces the config's own, unless it is empty.
  static absl::StatusOr<Study> Assemble(
      const ConfigFile& file, const std::vector<std::string>& only = {});

  // Those that the group's rows use, each once.
  static std::vector<const Pipeline::Entry*> Entries(const Group& group);

  // Deals the models out to so many shards, and keeps the rows of one.
  void KeepShard(int shard, int shards);

  // With its bases merged in and defaults written out. It assembles to the same
  // study.
  Config config;
  std::list<Pipeline> pipelines;
  std::vector<Group> groups;
};

}  // namespace np

#endif  // NP_EVAL_STUDY_H_
