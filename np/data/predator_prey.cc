#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>
#include <vector>

#include "np/core/data_set.h"
#include "np/core/random.h"
#include "np/data/predator_prey.pb.h"

namespace np {
namespace {

constexpr int kStepsInUnit = 16;
// So many units pass before the first count, which forget the start.
constexpr int kRunIn = 16;
// Keeps a step stable when a population explodes.
constexpr double kMaxLog = 3;

class PredatorPreyData : public DataSet {
 public:
  explicit PredatorPreyData(PredatorPrey options)
      : options_(std::move(options)) {}

  Shape shape() const override { return {.outputs = 2}; }

  TaskData Draw(int64_t context_size, int64_t target_size,
                Random random) const override {
    const auto counts =
        Simulate(context_size + target_size, random.Fork("path"));
    std::vector<int32_t> times(counts.size());
    std::ranges::iota(times, 0);
    TaskData task;
    for (const int channel : {0, 1}) {
      Shuffle(times, random.Fork(channel));
      for (int64_t i = 0; i < std::ssize(times); ++i) {
        PointList& points = i < context_size ? task.context : task.targets;
        points.x.push_back(times[i]);
        points.channel.push_back(channel);
        points.y.push_back(counts[times[i]][channel]);
      }
    }
    return task;
  }

 private:
  std::vector<std::array<double, 2>> Simulate(int64_t length,
                                              Random random) const {
    const double frequency =
        2 * std::numbers::pi /
        random.Uniform(options_.min_period(), options_.max_period());
    const double skew = std::exp(random.Uniform(-0.5, 0.5));
    const double crowding = frequency * random.Uniform(0.02, 0.25);
    const double noise = options_.noise() * random.Uniform(0.2, 1);
    const double error = options_.noise() * random.Uniform(0.1, 1);
    const double prey = options_.prey() * std::exp2(random.Uniform(-1, 1));
    const double predators =
        options_.predators() * std::exp2(random.Uniform(-1, 1));
    double u = random.Uniform(-1, 1);
    double v = random.Uniform(-1, 1);

    constexpr double kStep = 1.0 / kStepsInUnit;
    std::array<double, 2 * kStepsInUnit + 2> normals = {};
    std::vector<std::array<double, 2>> counts;
    for (int64_t time = -kRunIn; time < length; ++time) {
      random.FillNormal(normals);
      // v moves by the new u, which keeps the cycles from spiralling out.
      for (int step = 0; step < kStepsInUnit; ++step) {
        u -= (frequency * skew * std::expm1(v) + crowding * std::expm1(u)) *
             kStep;
        u = std::min(kMaxLog,
                     u + noise * std::sqrt(kStep) * normals[2 * step + 2]);
        v += frequency / skew * std::expm1(u) * kStep;
        v = std::min(kMaxLog,
                     v + noise * std::sqrt(kStep) * normals[2 * step + 3]);
      }
      if (time < 0) continue;
      counts.push_back({prey * std::exp(u + error * normals[0]),
                        predators * std::exp(v + error * normals[1])});
    }
    return counts;
  }

  PredatorPrey options_;
};

DataRegistry::Created CreatePredatorPrey(const PredatorPrey& options) {
  if (options.min_period() > options.max_period()) {
    return absl::InvalidArgumentError("min_period exceeds max_period");
  }
  return std::make_unique<PredatorPreyData>(options);
}

NP_REGISTER(DataRegistry, predator_prey, CreatePredatorPrey);

}  // namespace
}  // namespace np
