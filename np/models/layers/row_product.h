#ifndef NP_MODELS_LAYERS_ROW_PRODUCT_H_
#define NP_MODELS_LAYERS_ROW_PRODUCT_H_

#include <cstdint>
#include <span>
#include <vector>

#include "np/models/kernels/packed_matrix.h"
#include "np/models/kernels/product.h"

namespace np {

// Rows to compute, and for each of them in turn the rows that it reads.
struct RowBatch {
  void Clear() {
    outputs.clear();
    sources.clear();
  }

  std::vector<float*> outputs;
  std::vector<float*> sources;
};

// Between a dense matrix and rows, or with an offset, their twins.
void CopyToRows(const float* dense, int columns, std::span<float* const> rows,
                int64_t offset = 0);
void CopyFromRows(std::span<float* const> rows, int columns, float* dense,
                  int64_t offset = 0);

// output = bias + the sum of source * its segment of the weights, with its
// gradients.
class RowProduct {
 public:
  // The weights are row-major, and must stay in place for Backward().
  void Pack(const float* weights, const float* bias, int columns,
            std::span<const Segment> segments, Finish finish, bool bfloat16);

  int columns() const { return matrix_.columns(); }

  void Forward(const RowBatch& batch) const;

  // Takes gradients from the outputs' twins, and adds to the sources' twins
  // and to the gradients of the whole weight matrix and, under a ReLU, of the
  // bias.
  void Backward(const RowBatch& batch, float* weight_gradient,
                float* bias_gradient) const;

 private:
  const float* weights_ = nullptr;
  Finish finish_ = Finish::kStore;
  std::vector<Segment> segments_;
  std::vector<PackedMatrix::Block> blocks_;
  PackedMatrix matrix_;
};

}  // namespace np

#endif  // NP_MODELS_LAYERS_ROW_PRODUCT_H_
