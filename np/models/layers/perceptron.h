#ifndef NP_MODELS_LAYERS_PERCEPTRON_H_
#define NP_MODELS_LAYERS_PERCEPTRON_H_

#include <ATen/core/Tensor.h>

#include <vector>

#include "np/core/parameters.h"
#include "np/core/random.h"
#include "np/models/layers/arena.h"
#include "np/models/layers/row_product.h"
#include "np/models/layers/version_cache.h"

namespace np {

// Affine maps with ReLUs between them. On the CPU it runs on the U-Net's
// kernels, as one autograd function.
class Perceptron {
 public:
  static constexpr int kMaxUnits = Arena::kChunk;

  // With `depth` hidden layers of one `width`. Without any, it is affine.
  Perceptron(int inputs, int width, int depth, int outputs, Random random);

  // [..., inputs] -> [..., outputs], in float32 on the parameters' device.
  at::Tensor operator()(const at::Tensor& input) const;

  // The same in plain libtorch, in the input's precision. GPUs run this.
  at::Tensor Plain(const at::Tensor& input) const;

  const NamedTensors& Parameters() const { return named_; }
  at::Device device() const { return tensors_.front().device(); }

 private:
  // Each layer's weight [inputs, outputs], then its bias.
  std::vector<at::Tensor> tensors_;
  NamedTensors named_;
  VersionCache<std::vector<RowProduct>> packed_;
};

}  // namespace np

#endif  // NP_MODELS_LAYERS_PERCEPTRON_H_
