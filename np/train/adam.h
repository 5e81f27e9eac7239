#ifndef NP_TRAIN_ADAM_H_
#define NP_TRAIN_ADAM_H_

#include <ATen/core/Tensor.h>

#include <optional>
#include <span>
#include <vector>

#include "np/core/parameters.h"
#include "np/train/eigenbasis.h"

namespace np {

// One tensor for each parameter, undefined if the loss does not depend on it.
using Gradients = std::vector<at::Tensor>;

// Adam on clipped gradients. With a `soap_interval` it works in each
// parameter's eigenbasis, which it renews that often, and its mean square
// forgets sooner.
class Adam {
 public:
  Adam(std::vector<at::Tensor> parameters, double max_gradient_norm,
       int soap_interval = 0, at::Device device = at::kCPU);

  // Steps against the sum of the shards, taken in their order, and over all
  // ranks.
  // If that is not finite, changes nothing and returns false.
  bool Step(std::span<const Gradients> shards, double learning_rate);

  const std::vector<at::Tensor>& parameters() const { return parameters_; }

  // Writing to these restores an earlier state.
  NamedTensors State() const;

 private:
  void MoveInEigenbases(double learning_rate, double divisor);

  // Adds Adam's steps for the parameters from `first` on to `values`.
  void Move(at::TensorList values, at::TensorList gradients, int64_t first,
            double learning_rate,
            const std::optional<at::Tensor>& divisor) const;

  std::vector<at::Tensor> parameters_;
  // Views of all_gradients_.
  std::vector<at::Tensor> gradients_;
  at::Tensor all_gradients_;
  std::vector<at::Tensor> first_moments_;
  std::vector<at::Tensor> second_moments_;
  at::Tensor steps_;
  double max_gradient_norm_;
  int soap_interval_;
  std::vector<Eigenbasis> bases_;
};

}  // namespace np

#endif  // NP_TRAIN_ADAM_H_
