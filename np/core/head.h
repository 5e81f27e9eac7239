#ifndef NP_CORE_HEAD_H_
#define NP_CORE_HEAD_H_

#include <ATen/core/Tensor.h>

#include <memory>
#include <vector>

#include "np/core/distribution.h"
#include "np/core/parameters.h"
#include "np/core/plugins.pb.h"
#include "np/core/random.h"
#include "np/core/registry.h"
#include "np/core/task.h"

namespace np {

// A Gaussian first guess at each target: float64, [B, N].
struct Guess {
  at::Tensor mean;
  at::Tensor variance;
};

// Turns the numbers that a network gives each target into a distribution.
class Head {
 public:
  virtual ~Head() = default;

  // How many numbers it needs for each target.
  virtual int width() const = 0;

  // The features are float32, [B, N, width].
  virtual std::unique_ptr<Distribution> Predict(
      const at::Tensor& features, const Inputs& targets) const = 0;

  // A head that can takes the features as corrections to a guess, so that small
  // ones predict about that.
  virtual std::unique_ptr<Distribution> Correct(const Guess& /*guess*/,
                                                const at::Tensor& features,
                                                const Inputs& targets) const {
    return Predict(features, targets);
  }

  virtual NamedTensors Parameters() const { return {}; }

  // As in a model's capabilities.
  virtual bool real_line() const { return true; }
};

inline constexpr double kDefaultResolution = 1.0 / 64;

struct HeadSetup {
  int input_dims = 1;
  // The finest distance between inputs that the network resolves.
  double resolution = kDefaultResolution;
  // Of each output, or empty, as in the data's shape.
  std::vector<double> steps;
  Random random;
};

using HeadRegistry = Registry<Head, HeadConfig, HeadSetup>;

}  // namespace np

#endif  // NP_CORE_HEAD_H_
