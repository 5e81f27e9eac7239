#include "np/models/encoders/memory.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/layer_norm.h>
#include <ATen/ops/scaled_dot_product_attention.h>

#include "absl/strings/str_cat.h"
#include "np/core/device.h"

namespace np {
namespace {

at::Tensor ByHead(const at::Tensor& tokens, int64_t heads) {
  return tokens.unflatten(2, {heads, tokens.size(2) / heads}).transpose(1, 2);
}

at::Tensor AfterNothing(const at::Tensor& tokens, int64_t heads) {
  return at::constant_pad_nd(ByHead(tokens, heads), {0, 0, 1, 0});
}

}  // namespace

absl::Status CheckHeads(int width, int heads) {
  if (width % heads == 0) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "width is ", width, ", but must be a multiple of heads, ", heads));
}

Memory::Memory(int heads, const at::Tensor& keys, const at::Tensor& values,
               const at::Tensor& mask)
    : keys_(AfterNothing(keys, heads)),
      values_(AfterNothing(values, heads)),
      absent_(AfterNothing(
          To(keys.device(), mask.to(at::kFloat).log().unsqueeze(2)), 1)) {}

void Memory::Append(const Memory& more) {
  for (const auto part : {&Memory::keys_, &Memory::values_, &Memory::absent_}) {
    this->*part = at::cat({this->*part, (more.*part).slice(2, 1)}, 2);
  }
}

Memory Memory::Select(const at::Tensor& indices) const {
  Memory copy = *this;
  for (at::Tensor* part : {&copy.keys_, &copy.values_, &copy.absent_}) {
    *part = part->index_select(0, To(part->device(), indices));
  }
  return copy;
}

at::Tensor Memory::Read(const at::Tensor& queries,
                        const at::Tensor& bias) const {
  at::Tensor offsets = absent_.flatten(2).unsqueeze(2);
  if (bias.defined()) offsets = offsets.add(at::constant_pad_nd(bias, {1, 0}));
  return at::scaled_dot_product_attention(ByHead(queries, keys_.size(1)), keys_,
                                          values_, offsets)
      .transpose(1, 2)
      .flatten(2);
}

at::Tensor Normalized(const at::Tensor& tokens) {
  return at::layer_norm(tokens, {tokens.size(-1)});
}

}  // namespace np
