#ifndef NP_TRAIN_ADAM_H_
#define NP_TRAIN_ADAM_H_

#include <ATen/core/Tensor.h>

#include <span>
#include <vector>

namespace np {

// One tensor for each parameter, undefined if the loss does not depend on it.
using Gradients = std::vector<at::Tensor>;

// Adam with its usual constants, on clipped gradients.
class Adam {
 public:
  Adam(std::vector<at::Tensor> parameters, double max_gradient_norm,
       at::Device device = at::kCPU);

  // Steps against the sum of the shards, taken in their order. If that is not
  // finite, changes nothing and returns false.
  bool Step(std::span<const Gradients> shards, double learning_rate);

  const std::vector<at::Tensor>& parameters() const { return parameters_; }

 private:
  std::vector<at::Tensor> parameters_;
  // Views of all_gradients_.
  std::vector<at::Tensor> gradients_;
  at::Tensor all_gradients_;
  std::vector<at::Tensor> first_moments_;
  std::vector<at::Tensor> second_moments_;
  at::Tensor steps_;
  double max_gradient_norm_;
};

}  // namespace np

#endif  // NP_TRAIN_ADAM_H_
