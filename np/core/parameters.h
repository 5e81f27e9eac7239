#ifndef NP_CORE_PARAMETERS_H_
#define NP_CORE_PARAMETERS_H_

#include <ATen/core/Tensor.h>

#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <utility>

namespace np {

// The tensors share their storage with their owner.
using NamedTensors = std::map<std::string, at::Tensor>;

// Names the parameters of a part within its whole.
inline NamedTensors WithPrefix(std::string_view prefix,
                               const NamedTensors& tensors) {
  NamedTensors renamed;
  for (const auto& [name, tensor] : tensors) {
    renamed[std::string(prefix) + name] = tensor;
  }
  return renamed;
}

// The parameters of several parts, each under its prefix.
inline NamedTensors Named(
    std::initializer_list<std::pair<std::string_view, NamedTensors>> parts) {
  NamedTensors all;
  for (const auto& [prefix, part] : parts) all.merge(WithPrefix(prefix, part));
  return all;
}

}  // namespace np

#endif  // NP_CORE_PARAMETERS_H_
