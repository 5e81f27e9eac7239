#include <cmath>
#include <memory>
#include <utility>

#include "np/core/data_set.h"
#include "np/data/sawtooth.pb.h"

namespace np {
namespace {

class SawtoothData : public DataSet {
 public:
  explicit SawtoothData(Sawtooth options) : options_(std::move(options)) {}

  Shape shape() const override { return {}; }

  TaskData Draw(int64_t context_size, int64_t target_size,
                Random random) const override {
    const double frequency =
        random.Uniform(options_.min_frequency(), options_.max_frequency());
    const double direction = random.Uniform() < 0.5 ? -1 : 1;
    const double phase = random.Uniform(0, 1 / frequency);
    const auto measure = [&](int64_t size, Random inputs) {
      PointList points;
      for (int64_t n = 0; n < size; ++n) {
        const double x =
            inputs.Uniform(options_.min_input(), options_.max_input());
        const double turns = frequency * (direction * x - phase);
        points.x.push_back(x);
        points.channel.push_back(0);
        points.y.push_back(turns - std::floor(turns));
      }
      return points;
    };
    return {measure(context_size, random.Fork("context")),
            measure(target_size, random.Fork("targets"))};
  }

 private:
  Sawtooth options_;
};

DataRegistry::Created CreateSawtooth(const Sawtooth& options) {
  if (options.min_frequency() > options.max_frequency()) {
    return absl::InvalidArgumentError("min_frequency exceeds max_frequency");
  }
  if (options.min_input() > options.max_input()) {
    return absl::InvalidArgumentError("min_input exceeds max_input");
  }
  return std::make_unique<SawtoothData>(options);
}

NP_REGISTER(DataRegistry, sawtooth, CreateSawtooth);

}  // namespace
}  // namespace np
