#include <cmath>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "np/core/data_set.h"
#include "np/data/layout.h"
#include "np/data/waves.pb.h"

namespace np {
namespace {

// Each draws the rest of a wave of the given frequency, as a function of the
// distance along its direction.
auto DrawWave(const Sawtooth& /*options*/, double frequency, Random& random) {
  const double sign = random.Uniform() < 0.5 ? -1 : 1;
  const double phase = random.Uniform(0, 1 / frequency);
  return [=](double x) {
    const double turns = frequency * (sign * x - phase);
    return turns - std::floor(turns);
  };
}

auto DrawWave(const SquareWave& /*options*/, double frequency, Random& random) {
  const double phase = random.Uniform(0, 1 / frequency);
  return [=](double x) -> double {
    return std::fmod(std::floor(frequency * x - phase), 2) == 0;
  };
}

std::vector<double> DrawDirection(int dims, Random& random) {
  if (dims == 1) return {1};
  std::vector<double> direction(dims);
  random.FillNormal(direction);
  const double length = std::sqrt(std::inner_product(
      direction.begin(), direction.end(), direction.begin(), 0.0));
  for (double& part : direction) part /= length;
  return direction;
}

template <typename Options>
class WaveData : public DataSet {
 public:
  WaveData(Options options, Sites sites)
      : options_(std::move(options)), sites_(std::move(sites)) {}

  static DataRegistry::Created Create(const Options& options) {
    if (options.min_frequency() > options.max_frequency()) {
      return absl::InvalidArgumentError("min_frequency exceeds max_frequency");
    }
    ABSL_ASSIGN_OR_RETURN(Sites sites, Sites::Create(options.layout()));
    return std::make_unique<WaveData>(options, std::move(sites));
  }

  Shape shape() const override { return sites_.shape(); }

  TaskData Draw(int64_t context_size, int64_t target_size,
                Random random) const override {
    Random context = random.Fork("context");
    Random targets = random.Fork("targets");
    TaskData task = {sites_.Context(context_size, context),
                     sites_.Targets(target_size, targets)};
    const int dims = shape().input_dims;
    const int outputs = shape().outputs;
    for (int draw = 0; draw < outputs; ++draw) {
      const double frequency =
          random.Uniform(options_.min_frequency(), options_.max_frequency());
      const auto wave = DrawWave(options_, frequency, random);
      const std::vector<double> direction = DrawDirection(dims, random);
      for (PointList* points : {&task.context, &task.targets}) {
        for (int64_t n = 0; n < points->size(); ++n) {
          points->y[n] +=
              sites_.mixing()[points->channel[n] * outputs + draw] *
              wave(std::inner_product(direction.begin(), direction.end(),
                                      &points->x[n * dims], 0.0));
        }
      }
    }
    return task;
  }

 private:
  Options options_;
  Sites sites_;
};

NP_REGISTER(DataRegistry, sawtooth, WaveData<Sawtooth>::Create);
NP_REGISTER(DataRegistry, square_wave, WaveData<SquareWave>::Create);

}  // namespace
}  // namespace np
