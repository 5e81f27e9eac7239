#include "np/eval/study.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "np/core/options.h"
#include "np/eval/sweep.h"

namespace np {
namespace {

// All that determines the test tasks.
std::string TestKey(const Config& config) {
  return absl::StrCat(config.seed(), " ", config.test_tasks(),
                      config.tuning() ? " tuning " : " ", ToText(config.data()),
                      "/", ToText(config.test_data()), ToText(config.sizes()));
}

absl::Status CheckKnown(const std::string& name,
                        const std::vector<Study::Group>& groups) {
  std::vector<std::string> known;
  for (const Study::Group& group : groups) {
    for (const Study::Row& row : group.rows) {
      if (name == row.series || name == row.name()) return absl::OkStatus();
      if (!std::ranges::contains(known, row.series)) {
        known.push_back(row.series);
      }
      if (!row.settings.empty()) known.push_back(row.name());
    }
  }
  return absl::NotFoundError(
      absl::StrCat("the config has no result \"", name,
                   "\". Valid names: ", absl::StrJoin(known, ", ")));
}

void KeepOnly(const std::set<std::string>& names,
              std::vector<Study::Group>& groups) {
  for (Study::Group& group : groups) {
    std::erase_if(group.rows, [&](const Study::Row& row) {
      return !names.contains(row.series) && !names.contains(row.name());
    });
  }
  std::erase_if(groups, [](const auto& group) { return group.rows.empty(); });
}

absl::Status CheckOneTruth(const Study::Group& group) {
  std::vector<std::string> truths;
  for (const Study::Row& row : group.rows) {
    if (row.truth) truths.push_back(row.name());
  }
  if (truths.size() <= 1) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("the results ", truths[0], " and ", truths[1],
                   " are both the truth of the same tasks"));
}

// One result in one combination of the sweeps.
struct Occurrence {
  size_t group = 0;
  // The same for all that would get the same scores.
  size_t identity = 0;
  Study::Row row;
};

class Builder {
 public:
  explicit Builder(Study& study) : study_(study) {}

  absl::Status Add(const Variation& variation) {
    std::vector<Pipeline*> repeats;
    for (int i = 0; i < variation.file.config().seeds(); ++i) {
      ABSL_ASSIGN_OR_RETURN(
          Pipeline pipeline,
          Pipeline::Assemble(variation.file, i,
                             i > 0 ? repeats[0]->data : nullptr));
      ABSL_RETURN_IF_ERROR(variation.file.Locate(Count(pipeline), FieldPath()));
      repeats.push_back(&study_.pipelines.emplace_back(std::move(pipeline)));
    }
    const Pipeline& first = *repeats.front();
    const size_t group = Number(TestKey(first.config), groups_);
    if (group == study_.groups.size()) {
      study_.groups.push_back({.pipeline = &first});
    }
    for (size_t e = 0; e < first.entries.size(); ++e) {
      std::vector<const Pipeline::Entry*> entries;
      for (Pipeline* pipeline : repeats) {
        Pipeline::Entry& entry = pipeline->entries[e];
        entries.push_back(Share(entry, variation.settings, pipeline != &first));
        if (!entry.objective) break;  // No seed changes it.
      }
      for (const Pipeline::Row& row : first.entries[e].rows) {
        const std::string identity =
            absl::StrCat(group, " ", entries.size(), " ", row.name, "\n",
                         ToText(row.options), ToText(entries[0]->recipe));
        occurrences_.push_back({group,
                                Number(identity, identities_),
                                {row.name, variation.settings,
                                 row.deployment.get(), entries, row.truth}});
      }
    }
    return absl::OkStatus();
  }

  // Takes a sweep of so many settings out of the names of the results that are
  // the same under all of them. Returns whether any result keeps it.
  bool DropWhereIdle(int sweep, int size) {
    std::map<std::pair<size_t, std::string>, std::set<std::string>>
        settings_met;
    for (const Occurrence& occurrence : occurrences_) {
      std::vector<Setting> others = occurrence.row.settings;
      const std::string own = std::exchange(others[sweep].text, "");
      settings_met[{occurrence.identity, JoinName("", others)}].insert(own);
    }
    std::set<size_t> affected;
    for (const auto& [rest, settings] : settings_met) {
      if (std::ssize(settings) < size) affected.insert(rest.first);
    }
    for (Occurrence& occurrence : occurrences_) {
      if (affected.contains(occurrence.identity)) continue;
      occurrence.row.settings[sweep] = {};
    }
    return !affected.empty();
  }

  void Finish() {
    for (auto& [recipe, shared] : entries_) {
      Pipeline::Entry& entry = *shared.entry;
      std::erase(shared.settings, Setting());
      entry.name = JoinName(entry.name, shared.settings);
      if (shared.repeat) {
        absl::StrAppend(&entry.name, "/seed=", entry.recipe.seed());
      }
    }
    std::set<std::pair<size_t, std::string>> listed;
    for (auto& [group, identity, row] : occurrences_) {
      std::erase(row.settings, Setting());
      if (listed.emplace(identity, row.name()).second) {
        study_.groups[group].rows.push_back(std::move(row));
      }
    }
  }

 private:
  struct SharedEntry {
    Pipeline::Entry* entry = nullptr;
    // Those that all its occurrences have, which name it.
    std::vector<Setting> settings;
    bool repeat = false;
  };

  // All the models are held in memory.
  absl::Status Count(const Pipeline& pipeline) {
    constexpr int64_t kMaxParameters = 300'000'000;
    for (const Pipeline::Entry& entry : pipeline.entries) {
      parameters_ += CountParameters(*entry.model);
    }
    if (parameters_ <= kMaxParameters) return absl::OkStatus();
    return absl::InvalidArgumentError(
        absl::StrCat("over all sweeps and seeds, the models have more than ",
                     kMaxParameters, " parameters, which is the limit"));
  }

  // The first entry with the same recipe.
  const Pipeline::Entry* Share(Pipeline::Entry& entry,
                               const std::vector<Setting>& settings,
                               bool repeat) {
    SharedEntry& shared =
        entries_.try_emplace(ToText(entry.recipe), &entry, settings, repeat)
            .first->second;
    for (size_t i = 0; i < settings.size(); ++i) {
      if (shared.settings[i] != settings[i]) shared.settings[i] = {};
    }
    return shared.entry;
  }

  // Numbers keys in the order in which they are first met.
  static size_t Number(const std::string& key,
                       std::map<std::string, size_t>& numbers) {
    return numbers.emplace(key, numbers.size()).first->second;
  }

  Study& study_;
  int64_t parameters_ = 0;
  std::map<std::string, size_t> groups_;
  std::map<std::string, size_t> identities_;
  std::map<std::string, SharedEntry> entries_;
  std::vector<Occurrence> occurrences_;
};

}  // namespace

absl::StatusOr<Study> Study::Assemble(const ConfigFile& file,
                                      const std::vector<std::string>& only) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<Variation> variations,
                        ExpandSweeps(file));
  absl::StatusOr<Study> study = Study();
  Builder builder(*study);
  for (const Variation& variation : variations) {
    ABSL_RETURN_IF_ERROR(builder.Add(variation));
  }
  const auto& sweeps = file.config().sweep();
  for (int i = 0; i < sweeps.size(); ++i) {
    const int size = CountSettings(sweeps[i]);
    if (!builder.DropWhereIdle(i, size) && size > 1) {
      return file.Locate(absl::InvalidArgumentError(
                             "this sweep changes no result: an experiment or a "
                             "later sweep sets the same, or nothing reads it"),
                         "sweep", i);
    }
  }
  builder.Finish();
  for (const Group& group : study->groups) {
    ABSL_RETURN_IF_ERROR(file.Locate(CheckOneTruth(group), FieldPath()));
  }
  // What a pipeline chooses for itself may depend on a sweep.
  study->config = sweeps.empty() ? study->pipelines.front().config
                                 : WithDefaults(file.config());

  if (!only.empty()) {
    study->config.mutable_only()->Assign(only.begin(), only.end());
  }
  const auto& names = study->config.only();
  for (int i = 0; i < names.size(); ++i) {
    const absl::Status fault = CheckKnown(names[i], study->groups);
    ABSL_RETURN_IF_ERROR(only.empty() ? file.Locate(fault, "only", i) : fault);
  }
  if (!names.empty()) KeepOnly({names.begin(), names.end()}, study->groups);
  return study;
}

void Study::KeepShard(int shard, int shards) {
  std::map<const Pipeline::Entry*, int> turns;
  for (Group& group : groups) {
    for (const Row& row : group.rows) {
      turns.emplace(row.entries.front(), turns.size());
    }
    std::erase_if(group.rows, [&](const Row& row) {
      return turns[row.entries.front()] % shards != shard;
    });
  }
  std::erase_if(groups, [](const Group& group) { return group.rows.empty(); });
}

std::vector<const Pipeline::Entry*> Study::Entries(const Group& group) {
  std::vector<const Pipeline::Entry*> entries;
  for (const Row& row : group.rows) {
    for (const Pipeline::Entry* entry : row.entries) {
      if (!std::ranges::contains(entries, entry)) entries.push_back(entry);
    }
  }
  return entries;
}

}  // namespace np
