#include "np/eval/training_runs.h"

#include <ATen/Parallel.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <functional>
#include <iostream>
#include <memory>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "np/core/device.h"
#include "np/core/errors.h"
#include "np/core/file_lock.h"
#include "np/core/ranks.h"
#include "np/core/stop_signals.h"
#include "np/eval/model_store.h"
#include "np/train/train.h"

namespace np {
namespace {

namespace fs = std::filesystem;

// Such as the model's lock, or the folder of its checkpoint.
fs::path Beside(const Pipeline::Entry& entry, const EvalOptions& options,
                std::string_view extension) {
  return (options.model_dir / ModelFileName(entry.recipe))
      .replace_extension(extension);
}

absl::Status TrainOne(const Pipeline::Entry& entry, const EvalOptions& options,
                      at::Device device) {
  MoveTo(device, *entry.model);
  const fs::path path = options.model_dir / ModelFileName(entry.recipe);
  std::unique_ptr<FileLock> lock;
  if (Leads()) {
    auto waited = FileLock::Wait(Beside(entry, options, "lock"), path.string(),
                                 StopSignals::Came);
    if (!waited.ok()) ThrowIfStopped();
    ABSL_ASSIGN_OR_RETURN(lock, std::move(waited));
  }
  if (OnAnyRank(Leads() && !options.retrain && fs::exists(path))) {
    ABSL_ASSIGN_OR_RETURN(const bool loaded,
                          LoadModel(path, entry.recipe, *entry.model));
    if (OnAnyRank(loaded)) {
      return CheckSameOnAllRanks(absl::StrCat(loaded), "their stored models");
    }
  }
  // Whatever a kill leaves half written lies in this folder.
  const fs::path unfinished = Beside(entry, options, "unfinished");
  const OwnQueue queue(device);
  ABSL_RETURN_IF_ERROR(Train(entry.name, entry.recipe, *entry.data,
                             *entry.objective, *entry.model,
                             {.path = unfinished / "checkpoint",
                              .interval = options.checkpoint_interval,
                              .only_this_program = options.retrain})
                           .status());
  if (!Leads()) return absl::OkStatus();
  ABSL_RETURN_IF_ERROR(
      SaveModel(unfinished / "model", entry.recipe, *entry.model));
  fs::rename(unfinished / "model", path);
  if (!options.retrain) fs::remove_all(unfinished);
  return absl::OkStatus();
}

int Jobs(const EvalOptions& options, at::Device device) {
  if (ThisRun().count > 1) return 1;
  if (options.jobs > 0) return options.jobs;
  return device.is_cpu() ? 1 : at::get_num_threads();
}

}  // namespace

absl::Status TrainAndStore(std::vector<const Pipeline::Entry*> entries,
                           const EvalOptions& options, at::Device device) {
  if (entries.empty()) return absl::OkStatus();
  // The longest first, so that the jobs end together.
  std::ranges::stable_sort(entries, std::greater(), [](const auto* entry) {
    return entry->recipe.training().tasks();
  });
  const int jobs =
      std::min<int64_t>(Jobs(options, device), std::ssize(entries));
  // For the jobs that are between two models when one comes.
  const StopSignals signals;
  const FastConvolutions fast;
  const int threads = at::get_num_threads();
  const absl::Cleanup restore = [threads] { at::set_num_threads(threads); };
  // One thread feeds each of a GPU's queues.
  at::set_num_threads(device.is_cpu() ? std::max(1, threads / jobs) : 1);

  std::vector<absl::Status> outcomes(entries.size());
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    at::init_num_threads();
    for (size_t i = next++; i < entries.size(); i = next++) {
      outcomes[i] =
          CatchErrors([&] { return TrainOne(*entries[i], options, device); });
      if (outcomes[i].ok()) continue;
      next = entries.size();
      // The error itself is returned only when the other jobs end.
      if (jobs > 1 && !absl::IsCancelled(outcomes[i])) {
        std::cerr << absl::StrCat(outcomes[i].message(),
                                  ". Only the runs under way will finish.\n");
      }
    }
  };
  std::vector<std::jthread> others;
  for (int job = 1; job < jobs; ++job) others.emplace_back(work);
  work();
  others.clear();
  for (const absl::Status& outcome : outcomes) ABSL_RETURN_IF_ERROR(outcome);
  // The other ranks may look for the models once the leader has stored them.
  WaitForAllRanks();
  return absl::OkStatus();
}

void DropCheckpoint(const Pipeline::Entry& entry, const EvalOptions& options) {
  if (const auto lock =
          FileLock::Try(Beside(entry, options, "lock"), entry.name);
      lock.ok()) {
    fs::remove_all(Beside(entry, options, "unfinished"));
  }
}

}  // namespace np
