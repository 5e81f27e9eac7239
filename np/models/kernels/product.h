// A convolution as a matrix product whose left rows are gathered through a
// table of pointers, in any dimension and on any set of cells. No output
// depends on which other rows are in the same call.

#ifndef NP_MODELS_KERNELS_PRODUCT_H_
#define NP_MODELS_KERNELS_PRODUCT_H_

#include <cstdint>
#include <limits>
#include <span>

#include "np/models/kernels/packed_matrix.h"
#include "np/models/kernels/rows.h"

namespace np {

enum class Finish : uint8_t { kStore, kRelu, kAdd };

// Some of a matrix's columns, from the start of a panel on.
struct Columns {
  int first = 0;
  int end = std::numeric_limits<int>::max();
};

// out(i, m) = finish(bias + sum over j of in(i, j) * block j), for i < count
// and each matrix m. The matrices differ only in their values and columns.
void MultiplyRows(std::span<const PackedMatrix> matrices, Columns columns,
                  RowTable in, RowTable out, int64_t count, Finish finish);

}  // namespace np

#endif  // NP_MODELS_KERNELS_PRODUCT_H_
