#include "np/fit/suggest.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros.h>
#include <c10/core/GradMode.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "np/core/errors.h"
#include "np/core/random_tensor.h"
#include "np/core/requirements.h"
#include "np/core/stop_signals.h"
#include "np/fit/predict.h"
#include "np/io/table_file.h"

namespace np {
namespace {

constexpr int64_t kMaxCandidates = 20'000;
// So many tasks, and targets in all, stand for the query.
constexpr int64_t kMaxTasks = 8;
constexpr int64_t kMaxTargets = 768;
// Candidates are judged anew so many at a time.
constexpr size_t kAtOnce = 16;
// One deviation either side of a Gaussian's mean.
constexpr double kLow = 0.158655, kHigh = 1 - kLow;

// The tasks' contexts, with the sensors that have been placed so far.
class Network {
 public:
  Network(const FittedModel& fitted, const Query& query)
      : outputs_(fitted.shape().outputs) {
    const int64_t count = std::min(kMaxTasks, std::ssize(query.tasks));
    std::vector<TaskData> tasks;
    std::vector<Random> streams;
    for (int64_t i = 0; i < count; ++i) {
      tasks.push_back(query.tasks[i * query.tasks.size() / count]);
      streams.emplace_back(i);
    }
    const Task task = Batch(tasks, fitted.shape().input_dims);
    const Inputs& all = task.targets.inputs;
    targets_ = all.Reorder(RandomOrder(all, streams))
                   .Slice(0, std::min(all.size(), kMaxTargets / count));
    state_ = fitted.model().Condition(task.context);

    std::vector<double> deviations;
    for (const auto& channel : fitted.columns().survey().channel()) {
      deviations.push_back(channel.deviation());
    }
    weights_ = at::tensor(deviations, at::kDouble)
                   .take(targets_.channel.clamp_min(0))
                   .pow(-2)
                   .mul(targets_.Mask());
    weights_.div_(state_->Predict(targets_)->Variance().mul(weights_).sum());
  }

  // By the law of total variance, a measurement is expected to remove the
  // variance of the mean that follows it. That mean's slope is taken between
  // two values that could have the measurement's moments. For a Gaussian this
  // is exact.
  double Gain(const at::Tensor& x) const {
    ThrowIfStopped();
    double gain = 0;
    for (int c = 0; c < outputs_; ++c) {
      const Inputs sensor = At(x, c);
      const auto prediction = state_->Predict(sensor);
      const at::Tensor variance = prediction->Variance();
      const at::Tensor mean = prediction->Mean();
      const at::Tensor low = prediction->Quantile(kLow);
      const at::Tensor high =
          mean.add(variance.div(mean.sub(low)).nan_to_num(0, 0, 0));
      const at::Tensor both = at::arange(targets_.tasks()).repeat(2);
      const auto after = state_->Select(both);
      after->Observe({sensor.Select(both), at::cat({low, high})});
      const std::vector<at::Tensor> means =
          after->Predict(targets_.Select(both))->Mean().chunk(2);
      const at::Tensor slope =
          means[1].sub(means[0]).div(high.sub(low)).nan_to_num(0, 0, 0);
      gain += slope.square().mul(variance).mul(weights_).sum().item<double>();
    }
    return gain;
  }

  // Its unknown readings are imagined as typical ones, in turn low and high.
  void Place(const at::Tensor& x) {
    high_ = !high_;
    for (int c = 0; c < outputs_; ++c) {
      const Inputs sensor = At(x, c);
      state_->Observe(
          {sensor, state_->Predict(sensor)->Quantile(high_ ? kHigh : kLow)});
    }
  }

 private:
  Inputs At(const at::Tensor& x, int channel) const {
    return {x.repeat({targets_.tasks(), 1, 1}),
            at::zeros({targets_.tasks(), 1}, at::kLong).add(channel)};
  }

  int outputs_;
  Inputs targets_;
  at::Tensor weights_;
  std::unique_ptr<Conditioner> state_;
  bool high_ = false;
};

struct Candidate {
  int64_t row = 0;
  at::Tensor x;
  double gain = INFINITY;
  // How many sensors had been placed when the gain was found.
  int64_t placed = -1;
};

// Gains rarely grow as sensors are added, so only the leaders are judged anew.
std::vector<Candidate> Choose(Network network,
                              std::vector<Candidate> candidates,
                              int64_t count) {
  for (int64_t placed = 0; placed < count;) {
    const std::span rest = std::span(candidates).subspan(placed);
    const bool settled = rest.front().placed == placed;
    if (settled) {
      network.Place(rest.front().x);
      ++placed;
      continue;
    }
    for (Candidate& candidate :
         placed == 0 ? rest : rest.first(std::min(kAtOnce, rest.size()))) {
      if (std::exchange(candidate.placed, placed) != placed) {
        candidate.gain = network.Gain(candidate.x);
      }
    }
    std::ranges::stable_sort(rest, std::greater(), &Candidate::gain);
  }
  candidates.resize(count);
  return candidates;
}

}  // namespace

absl::StatusOr<Suggestions> Suggest(const FittedModel& fitted,
                                    const Query& query,
                                    const std::filesystem::path& candidates,
                                    int64_t count) {
  ABSL_RETURN_IF_ERROR(RequireExactDensity(fitted.model())).SetPrepend()
      << "cannot suggest sites: ";
  if (count < 1 || count > kMaxCount) {
    return absl::InvalidArgumentError(
        absl::StrCat("the sensors must number from 1 to ", kMaxCount));
  }
  TableData columns = fitted.columns();
  columns.clear_task();
  Wanted wanted = ColumnsOf(columns);
  wanted.all_others = true;
  ABSL_ASSIGN_OR_RETURN(const Table table, ReadTable(candidates, wanted));
  ABSL_ASSIGN_OR_RETURN(const Records records,
                        Records::Read(table, columns, /*all_located=*/true));
  std::vector<Candidate> distinct;
  std::set<std::vector<double>> places;
  for (int64_t row = 0; row < table.rows; ++row) {
    PointList point;
    records.AddInput(row, point);
    if (!places.emplace(point.x.begin(), point.x.begin() + columns.input_size())
             .second) {
      continue;
    }
    distinct.push_back({row, at::tensor(point.x, at::kDouble)});
    if (distinct.size() > kMaxCandidates) {
      return table.Error(absl::StrCat("it is past the limit of ",
                                      kMaxCandidates, " candidate sites"));
    }
  }
  if (std::ssize(distinct) < count) {
    return table.Error(absl::StrCat("it has ", distinct.size(),
                                    " different sites, and ", count,
                                    " are asked for"));
  }
  std::vector<int64_t> rows;
  std::vector<double> ranks;
  std::vector<double> gains;
  ABSL_RETURN_IF_ERROR(CatchErrors([&] {
    const c10::NoGradGuard no_gradients;
    for (const Candidate& site :
         Choose({fitted, query}, std::move(distinct), count)) {
      rows.push_back(site.row);
      ranks.push_back(rows.size());
      gains.push_back(site.gain);
    }
    return absl::OkStatus();
  }));
  if (gains.front() == 0) {
    return table.Error(
        "under this model, no candidate tells anything about the targets");
  }
  ABSL_ASSIGN_OR_RETURN(Table sites, table.Select(rows));
  return Suggestions{std::move(rows),
                     std::move(sites),
                     {Column::Of("sensor_rank", ranks),
                      Column::Of("variance_removed", gains)}};
}

}  // namespace np
