#include "np/eval/training_runs.h"

#include <ATen/Parallel.h>

#include <algorithm>
#include <atomic>
#include <functional>
#include <iostream>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "np/core/device.h"
#include "np/core/parallel.h"
#include "np/eval/model_store.h"
#include "np/train/train.h"

namespace np {
namespace {

absl::Status TrainOne(const Pipeline::Entry& entry,
                      const std::filesystem::path& model_dir,
                      at::Device device) {
  MoveTo(device, *entry.model);
  const OwnQueue queue(device);
  const std::string name = ModelFileName(entry.recipe);
  // Until the run ends its best weights lie elsewhere, so that they are never
  // taken for the finished model.
  const std::filesystem::path checkpoint = model_dir / (name + ".unfinished");
  ABSL_RETURN_IF_ERROR(
      Train(entry.name, entry.recipe, *entry.data, *entry.objective,
            *entry.model,
            [&] { return SaveModel(checkpoint, entry.recipe, *entry.model); })
          .status());
  ABSL_RETURN_IF_ERROR(SaveModel(model_dir / name, entry.recipe, *entry.model));
  std::filesystem::remove(checkpoint);
  return absl::OkStatus();
}

}  // namespace

absl::Status TrainAndStore(std::vector<const Pipeline::Entry*> entries,
                           const std::filesystem::path& model_dir,
                           at::Device device, int jobs) {
  if (entries.empty()) return absl::OkStatus();
  // The longest first, so that the jobs end together.
  std::ranges::stable_sort(entries, std::greater(), [](const auto* entry) {
    return entry->recipe.training().tasks();
  });
  jobs = std::min<int64_t>(jobs, std::ssize(entries));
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
          CatchErrors([&] { return TrainOne(*entries[i], model_dir, device); });
      if (outcomes[i].ok()) continue;
      next = entries.size();
      // The error itself is returned only when the other jobs end.
      if (jobs > 1) {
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
  return absl::OkStatus();
}

}  // namespace np
