#include <ATen/ops/linalg_cholesky.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "np/core/covariance.h"
#include "np/core/data_set.h"
#include "np/core/random_tensor.h"
#include "np/core/task.h"
#include "np/data/gp.pb.h"
#include "np/data/layout.h"

namespace np {
namespace {

// The covariance is dense, so a task's memory is quadratic in its points.
constexpr int64_t kMaxPoints = 10'000;

class GpData : public DataSet {
 public:
  GpData(Gp options, Sites sites)
      : options_(std::move(options)),
        sites_(std::move(sites)),
        coupling_(MixedCovariance(sites_.mixing(), sites_.shape().outputs)) {}

  Shape shape() const override { return sites_.shape(); }

  TaskData Draw(int64_t context_size, int64_t target_size,
                Random random) const override {
    const int64_t size = (context_size + target_size) * shape().outputs;
    TORCH_CHECK(size <= kMaxPoints, "GP data has at most ", kMaxPoints,
                " points in a task, not ", size);
    TaskData task = {sites_.Context(context_size, random),
                     sites_.Targets(target_size, random)};
    const Task batch = Batch({&task, 1}, shape().input_dims);
    const auto [x, channel] = Join(batch.context, batch.targets).inputs;
    const at::Tensor covariance =
        Covariance(options_.kernel(), x[0], x[0])
            .mul_(shape().outputs == 1 ? coupling_
                                       : coupling_.index_select(0, channel[0])
                                             .index_select(1, channel[0]));
    covariance.diagonal().add_(options_.noise_variance());
    const Random noise = random.Fork("values");
    const at::Tensor values =
        at::linalg_cholesky(covariance).mv(Normals({&noise, 1}, size)[0]);
    const double* y = values.const_data_ptr<double>();
    std::copy(y, y + task.context.size(), task.context.y.begin());
    std::copy(y + task.context.size(), y + size, task.targets.y.begin());
    return task;
  }

 private:
  Gp options_;
  Sites sites_;
  at::Tensor coupling_;
};

DataRegistry::Created CreateGp(const Gp& options) {
  ABSL_ASSIGN_OR_RETURN(Sites sites, Sites::Create(options.layout()));
  return std::make_unique<GpData>(options, std::move(sites));
}

NP_REGISTER(DataRegistry, gp, CreateGp);

}  // namespace
}  // namespace np
