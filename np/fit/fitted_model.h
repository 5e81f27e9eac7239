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

// The deployment that suits a model: denoising, latent sampling, or else
// autoregression.
DeploymentConfig DefaultDeployment(const Model& model);

// A trained model with names for its inputs and outputs. One that was not
// fitted to a table has the columns task, x and y, or x1, x2, ... for several.
class FittedModel {
 public:
  // The data that it was fitted to is not needed.
  static absl::StatusOr<FittedModel> Load(const std::filesystem::path& path);
  static absl::StatusOr<FittedModel> Create(Recipe recipe,
                                            const NamedTensors& weights);

  absl::Status Save(const std::filesystem::path& path) const;

  const Recipe& recipe() const { return recipe_; }
  const TableData& columns() const { return columns_; }
  const Shape& shape() const { return shape_; }
  const Model& model() const { return *model_; }

  // Of all targets together. Each task has a stream. If no deployment is
  // chosen, the default runs, on a Subset() of targets that lie too densely.
  double LogLikelihood(std::span<const TaskData> tasks, Streams streams,
                       const DeploymentConfig& chosen = {}) const;

  // A row for each joint sample, and a column for each target of each task.
  at::Tensor Sample(std::span<const TaskData> tasks, int64_t samples,
                    Streams streams, const DeploymentConfig& chosen = {}) const;

 private:
  using Run =
      absl::FunctionRef<at::Tensor(const Deployment&, const Task&, Streams)>;

  FittedModel() = default;

  // How many targets autoregression may visit, or 0 for all.
  int64_t Subset(const PointList& targets) const;

  // Joins the results of batches along their last axis.
  at::Tensor Deploy(std::span<const TaskData> tasks, Streams streams,
                    const DeploymentConfig& chosen, Run run) const;

  Recipe recipe_;
  TableData columns_;
  Shape shape_;
  std::unique_ptr<Model> model_;
};

}  // namespace np

#endif  // NP_FIT_FITTED_MODEL_H_
