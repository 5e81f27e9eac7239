// What the kernels share. It is included once for each instruction set.

#if defined(NP_MODELS_KERNELS_VECTORS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef NP_MODELS_KERNELS_VECTORS_INL_H_
#undef NP_MODELS_KERNELS_VECTORS_INL_H_
#else
#define NP_MODELS_KERNELS_VECTORS_INL_H_
#endif

#include <hwy/highway.h>

#include "np/models/kernels/packed_matrix.h"

// Tiles stay in registers only if their loops are unrolled.
#define NP_UNROLL _Pragma("GCC unroll 8")

HWY_BEFORE_NAMESPACE();
namespace np::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, kPanelWidth> kTag;
constexpr hn::RebindToUnsigned<decltype(kTag)> kBitsTag;
using Vector = hn::Vec<decltype(kTag)>;
constexpr int kLanes = hn::MaxLanes(kTag);

// Calls visit.operator()<min(size, kMax)>(), to fix a size at compile time.
template <int kMax, typename Visit>
HWY_INLINE void WithSize(int64_t size, const Visit& visit) {
  if constexpr (kMax > 1) {
    if (size < kMax) return WithSize<kMax - 1>(size, visit);
  }
  visit.template operator()<kMax>();
}

inline int Vectors(int columns) { return (columns + kLanes - 1) / kLanes; }

}  // namespace np::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // NP_MODELS_KERNELS_VECTORS_INL_H_
