#include "np/data/table/cut.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "np/core/random.h"

namespace np {
namespace {

// A hole has up to a quarter of the rows, or in a short task, up to so many.
constexpr int64_t kShortHole = 32;
// How often a context lacks rows besides the hole, or a whole channel.
constexpr double kSparse = 0.3;
constexpr double kNoChannel = 0.1;
// How often side channels are known inside the hole.
constexpr double kSideKnown = 0.75;

TableData::Purpose ChoosePurpose(const TableData& options, Random random) {
  std::vector<int> all(options.purpose().begin(), options.purpose().end());
  if (all.empty()) {
    all = {TableData::INTERPOLATE, TableData::FILL_GAPS};
    if (options.input_size() == 1 || options.survey().input(0).time()) {
      all.push_back(TableData::FORECAST);
    }
    if (options.output_size() > 1) {
      all.insert(all.end(), 2, TableData::RECONSTRUCT);
    }
  }
  return static_cast<TableData::Purpose>(
      all[random.Integer(0, all.size() - 1)]);
}

// The window's own rows, as places in it, in the order in which they are
// hidden. The first has an output.
std::vector<int32_t> HidingOrder(const Records& records,
                                 const TableData& options, Window window,
                                 TableData::Purpose purpose, Random random) {
  std::vector<int32_t> places;
  for (int32_t i = window.first; i < window.end; ++i) {
    places.push_back(i);
  }
  Shuffle(places, random);
  const auto has_output = [&](int32_t i) {
    return records.HasValue(window.rows[i], options.output_size());
  };
  const int32_t centre = window.rows[*std::ranges::find_if(places, has_output)];
  std::vector<double> keys(window.rows.size());
  for (const int32_t i : places) {
    const int32_t row = window.rows[i];
    if (purpose == TableData::FORECAST) keys[i] = -records.x[0][row];
    if (purpose == TableData::FORECAST || purpose == TableData::INTERPOLATE) {
      continue;
    }
    for (int d = 0; d < options.input_size(); ++d) {
      const double gap = records.x[d][row] - records.x[d][centre];
      if (gap != 0) {
        keys[i] += std::pow(gap / options.survey().input(d).deviation(), 2);
      }
    }
  }
  std::ranges::stable_sort(places, {}, [&](int32_t i) { return keys[i]; });
  const auto first = std::ranges::find_if(places, has_output);
  std::rotate(places.begin(), first, first + 1);
  return places;
}

enum class Role : uint8_t { kContext, kAbsent, kTarget };

}  // namespace

TaskData Cut(const Records& records, const TableData& options, Window window,
             int64_t most_targets, bool midway, Random random) {
  const int channels = records.y.size();
  const int outputs = options.output_size();
  const TableData::Purpose purpose =
      ChoosePurpose(options, random.Fork("purpose"));
  const std::vector<int32_t> order =
      HidingOrder(records, options, window, purpose, random.Fork("order"));
  const auto measured = [&](int32_t place, int channel) {
    return !std::isnan(records.y[channel][window.rows[place]]);
  };
  int main = random.Integer(0, outputs - 1);
  while (!measured(order[0], main)) main = (main + 1) % outputs;

  // Users' contexts are often sparser than their training data.
  std::vector<Role> roles(window.rows.size() * channels, Role::kContext);
  const double kept =
      random.Uniform() < kSparse ? std::pow(random.Uniform(), 2) : 1;
  for (size_t place = 0; place < window.rows.size(); ++place) {
    if (random.Uniform() < kept) continue;
    std::fill_n(&roles[place * channels], channels, Role::kAbsent);
  }
  const bool alone = random.Uniform() < kNoChannel;
  for (int c = 0; c < channels; ++c) {
    const bool lacking = random.Uniform() < kNoChannel;
    if (c == main ? !lacking || purpose != TableData::RECONSTRUCT
                  : !lacking && !alone) {
      continue;
    }
    for (size_t i = c; i < roles.size(); i += channels) {
      roles[i] = Role::kAbsent;
    }
  }

  const int64_t largest = std::min(
      std::ssize(order), std::max(std::ssize(window.rows) / 4, kShortHole));
  const int64_t hole = 1 + std::floor(std::sqrt(random.Uniform()) * largest);
  if (purpose == TableData::FORECAST) {
    const std::vector<double>& time = records.x[0];
    for (int64_t place = 0; place < std::ssize(window.rows); ++place) {
      if (time[window.rows[place]] <= time[window.rows[order[0]]]) continue;
      std::fill_n(&roles[place * channels], channels, Role::kAbsent);
    }
  }
  const bool side_known = random.Uniform() < kSideKnown;
  std::vector<int32_t> hidden;  // Into `roles`.
  for (const int32_t place : std::span(order).first(hole)) {
    for (int c = 0; c < channels; ++c) {
      if (c != main &&
          (purpose == TableData::RECONSTRUCT || (c >= outputs && side_known))) {
        continue;
      }
      roles[place * channels + c] = Role::kAbsent;
      if (c < outputs && measured(place, c)) {
        hidden.push_back(place * channels + c);
      }
    }
  }
  Shuffle(hidden, random.Fork("hidden"));
  // A quarter are at the start, which direct predictions need.
  const int64_t known =
      midway ? std::max(0.0, random.Uniform(-1.0 / 3, 1)) * hidden.size() : 0;
  for (int64_t i = 0; i < std::min(std::ssize(hidden), known + most_targets);
       ++i) {
    roles[hidden[i]] = i < known ? Role::kContext : Role::kTarget;
  }

  TaskData task;
  for (size_t i = 0; i < roles.size(); ++i) {
    if (roles[i] == Role::kAbsent) continue;
    records.Add(window.rows[i / channels], i % channels,
                roles[i] == Role::kContext ? task.context : task.targets);
  }
  return task;
}

}  // namespace np
