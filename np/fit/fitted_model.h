#ifndef NP_FIT_FITTED_MODEL_H_
#define NP_FIT_FITTED_MODEL_H_

#include <ATen/core/Tensor.h>

#include <filesystem>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "np/core/deployment.h"
#include "np/core/model.h"
#include "np/data/table/table.pb.h"
#include "np/train/recipe.pb.h"

namespace np {

// Autoregression takes a task's first 1,000 targets one by one, and a million
// in about 4,500 passes.
inline constexpr double kBlockGrowth = 0.002;

// A model of a table's columns. It works in the table's own units.
class FittedModel {
 public:
  // The table that it was fitted to is not needed.
  static absl::StatusOr<FittedModel> Load(const std::filesystem::path& path);

  const TableData& columns() const {
    return recipe_.data().GetExtension(table);
  }
  const Shape& shape() const { return shape_; }
  const Model& model() const { return *model_; }

  // Of all targets together. Each task has a stream.
  double LogLikelihood(std::span<const TaskData> tasks, Streams streams) const;

  // A row for each joint sample, and a column for each target of each task.
  at::Tensor Sample(std::span<const TaskData> tasks, int64_t samples,
                    Streams streams) const;

 private:
  using Run =
      absl::FunctionRef<at::Tensor(const Deployment&, const Task&, Streams)>;

  FittedModel() = default;

  static absl::StatusOr<FittedModel> Create(Recipe recipe,
                                            const NamedTensors& weights);

  // How many targets autoregression may visit, or 0 for all.
  int64_t Subset(const PointList& targets) const;

  // Joins the results of batches along their last axis.
  at::Tensor Deploy(std::span<const TaskData> tasks, Streams streams,
                    Run run) const;

  Recipe recipe_;
  Shape shape_;
  std::unique_ptr<Model> model_;
};

}  // namespace np

#endif  // NP_FIT_FITTED_MODEL_H_
