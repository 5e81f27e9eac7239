#include "np/eval/prepare.h"

#include <ATen/Parallel.h>
#include <sched.h>

#include <algorithm>
#include <iostream>
#include <set>
#include <thread>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "np/core/device.h"
#include "np/core/file.h"
#include "np/core/options.h"
#include "np/core/ranks.h"
#include "np/eval/model_store.h"
#include "np/eval/score.h"
#include "np/eval/training_runs.h"

namespace np {
namespace {

// Finds the tasks that a model would refuse only after hours of training.
absl::Status TryTestSets(const Study& study, const EvalOptions& options) {
  for (const Study::Group& group : study.groups) {
    ABSL_ASSIGN_OR_RETURN(const TestSet set,
                          group.MakeTests(options.test_tasks));
    for (const Pipeline::Entry* entry : Study::Entries(group)) {
      ABSL_RETURN_IF_ERROR(
          TryTasks(entry->name, *entry->model, set, 0, set.tasks.size()));
    }
  }
  return absl::OkStatus();
}

// The cores that the launcher has bound this rank to, or else its share of all.
int CoresOfThisRank() {
  cpu_set_t allowed;
  CPU_ZERO(&allowed);
  sched_getaffinity(0, sizeof(allowed), &allowed);
  const int share = std::thread::hardware_concurrency() / ThisRun().local_count;
  return std::max(1, std::min(CPU_COUNT(&allowed), share));
}

}  // namespace

absl::StatusOr<bool> LoadStored(const Pipeline::Entry& entry,
                                const EvalOptions& options) {
  if (!entry.objective) return true;
  if (options.retrain) return false;
  for (const auto& folder : {options.model_dir, options.shipped_models}) {
    const std::filesystem::path path = folder / ModelFileName(entry.recipe);
    ABSL_ASSIGN_OR_RETURN(const bool loaded,
                          LoadModel(path, entry.recipe, *entry.model));
    if (loaded) {
      std::cerr << "Loaded " << entry.name << " from " << path.string() << '\n';
      return true;
    }
  }
  return false;
}

absl::Status PrepareModels(std::span<const Study> studies,
                           const EvalOptions& options) {
  if (options.threads > 0 || ThisRun().count > 1) {
    at::set_num_threads(options.threads > 0 ? options.threads
                                            : CoresOfThisRank());
  }
  ABSL_ASSIGN_OR_RETURN(const at::Device device,
                        OpenDevice(options.device, ThisRun().local));
  std::set<std::string> recipes;
  std::vector<const Pipeline::Entry*> stored;
  std::vector<const Pipeline::Entry*> untrained;
  std::string plan = absl::StrCat(options.shard, "/", options.shards,
                                  options.test_tasks.string());
  for (const Study& study : studies) {
    absl::StrAppend(&plan, ToText(study.config));
    for (const Study::Group& group : study.groups) {
      for (const Pipeline::Entry* entry : Study::Entries(group)) {
        if (!recipes.insert(ToText(entry->recipe)).second) continue;
        ABSL_ASSIGN_OR_RETURN(const bool ready, LoadStored(*entry, options));
        (ready ? stored : untrained).push_back(entry);
        absl::StrAppend(&plan, ToText(entry->recipe), ready);
      }
    }
  }
  ABSL_RETURN_IF_ERROR(
      CheckSameOnAllRanks(plan, "their configs or stored models"));
  if (!untrained.empty()) {
    for (const Study& study : studies) {
      ABSL_RETURN_IF_ERROR(TryTestSets(study, options));
    }
    ABSL_RETURN_IF_ERROR(CheckWritable(options.model_dir));
  }
  ABSL_RETURN_IF_ERROR(TrainAndStore(untrained, options, device));
  for (const Pipeline::Entry* entry : stored) MoveTo(device, *entry->model);
  return absl::OkStatus();
}

}  // namespace np
