#ifndef NP_TRAIN_EIGENBASIS_H_
#define NP_TRAIN_EIGENBASIS_H_

#include <ATen/core/Tensor.h>

#include <vector>

#include "np/core/parameters.h"

namespace np {

// For each axis of one parameter, the eigenvectors of its gradients' recent
// second moments. Adam in these coordinates is SOAP (Vyas et al., 2024).
class Eigenbasis {
 public:
  // It starts as the identity. Vectors and very long axes keep that.
  explicit Eigenbasis(const at::Tensor& parameter);

  // Counts a gradient towards the moments, and returns it in this basis.
  at::Tensor Observe(const at::Tensor& gradient);

  // From this basis to the parameter's own.
  at::Tensor Restore(const at::Tensor& rotated) const;

  // Moves to the eigenvectors of the present moments, and takes along a mean of
  // gradients that is held in this basis. They are sorted by their eigenvalues,
  // so a mean square roughly keeps its meaning. Taking that along too would
  // blur it a little more each time.
  void Refresh(const at::Tensor& mean);

  NamedTensors State() const;

 private:
  // For each axis, [size, size] or undefined. The vectors are the columns.
  std::vector<at::Tensor> moments_;
  std::vector<at::Tensor> vectors_;
};

}  // namespace np

#endif  // NP_TRAIN_EIGENBASIS_H_
