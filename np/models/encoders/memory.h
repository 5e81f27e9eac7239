// Multi-head attention to a context.

#ifndef NP_MODELS_ENCODERS_MEMORY_H_
#define NP_MODELS_ENCODERS_MEMORY_H_

#include <ATen/core/Tensor.h>

#include "absl/status/status.h"

namespace np {

absl::Status CheckHeads(int width, int heads);

// Keys and values, each [B, heads, 1 + M, width / heads]. The first are zero,
// so that a query can attend to nothing and an empty context needs no care.
class Memory {
 public:
  // From [B, M, width] each, and a mask [B, M] of the real points.
  Memory(int heads, const at::Tensor& keys, const at::Tensor& values,
         const at::Tensor& mask);

  void Append(const Memory& more);
  Memory Select(const at::Tensor& indices) const;

  // [B, N, width]. If defined, `bias` [B, heads, N, M] adds to the logits.
  at::Tensor Read(const at::Tensor& queries, const at::Tensor& bias = {}) const;

 private:
  at::Tensor keys_;
  at::Tensor values_;
  // [B, 1, 1 + M, 1]: 0, or minus infinity at padding.
  at::Tensor absent_;
};

// To zero mean and unit variance along the last axis.
at::Tensor Normalized(const at::Tensor& tokens);

}  // namespace np

#endif  // NP_MODELS_ENCODERS_MEMORY_H_
