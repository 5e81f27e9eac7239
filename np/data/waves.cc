#include <cmath>
#include <memory>
#include <utility>

#include "np/core/data_set.h"
#include "np/data/waves.pb.h"

namespace np {
namespace {

// Each draws the rest of a wave of the given frequency.
auto DrawWave(const Sawtooth& /*options*/, double frequency, Random& random) {
  const double direction = random.Uniform() < 0.5 ? -1 : 1;
  const double phase = random.Uniform(0, 1 / frequency);
  return [=](double x) {
    const double turns = frequency * (direction * x - phase);
    return turns - std::floor(turns);
  };
}

auto DrawWave(const SquareWave& /*options*/, double frequency, Random& random) {
  const double phase = random.Uniform(0, 1 / frequency);
  return [=](double x) -> double {
    return std::fmod(std::floor(frequency * x - phase), 2) == 0;
  };
}

template <typename Options>
class WaveData : public DataSet {
 public:
  explicit WaveData(Options options) : options_(std::move(options)) {}

  static DataRegistry::Created Create(const Options& options) {
    if (options.min_frequency() > options.max_frequency()) {
      return absl::InvalidArgumentError("min_frequency exceeds max_frequency");
    }
    if (options.min_input() > options.max_input()) {
      return absl::InvalidArgumentError("min_input exceeds max_input");
    }
    return std::make_unique<WaveData>(options);
  }

  Shape shape() const override { return {}; }

  TaskData Draw(int64_t context_size, int64_t target_size,
                Random random) const override {
    const double frequency =
        random.Uniform(options_.min_frequency(), options_.max_frequency());
    const auto wave = DrawWave(options_, frequency, random);
    const auto measure = [&](int64_t size, Random inputs) {
      PointList points;
      for (int64_t n = 0; n < size; ++n) {
        points.x.push_back(
            inputs.Uniform(options_.min_input(), options_.max_input()));
        points.channel.push_back(0);
        points.y.push_back(wave(points.x.back()));
      }
      return points;
    };
    return {measure(context_size, random.Fork("context")),
            measure(target_size, random.Fork("targets"))};
  }

 private:
  Options options_;
};

NP_REGISTER(DataRegistry, sawtooth, WaveData<Sawtooth>::Create);
NP_REGISTER(DataRegistry, square_wave, WaveData<SquareWave>::Create);

}  // namespace
}  // namespace np
