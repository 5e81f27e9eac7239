#include <ATen/ops/from_blob.h>
#include <ATen/ops/linalg_cholesky_ex.h>

#include <memory>
#include <utility>
#include <vector>

#include "np/core/covariance.h"
#include "np/core/data_set.h"
#include "np/core/random_tensor.h"
#include "np/data/gp.pb.h"

namespace np {
namespace {

// The covariance is dense, so a task's memory is quadratic in its points.
constexpr int64_t kMaxPoints = 10'000;

class GpData : public DataSet {
 public:
  explicit GpData(Gp options) : options_(std::move(options)) {}

  Shape shape() const override { return {}; }

  TaskData Draw(int64_t context_size, int64_t target_size,
                Random random) const override {
    const int64_t size = context_size + target_size;
    TORCH_CHECK(size <= kMaxPoints, "GP data has at most ", kMaxPoints,
                " points in a task, not ", size);
    std::vector<double> x(size);
    for (double& input : x) {
      input = random.Uniform(options_.min_input(), options_.max_input());
    }
    const at::Tensor inputs = at::from_blob(x.data(), {size, 1}, at::kDouble);
    const at::Tensor covariance =
        EqCovariance(inputs, inputs, options_.length_scale());
    covariance.diagonal().add_(options_.noise_variance());
    const Random noise = random.Fork("values");
    const at::Tensor values = std::get<0>(at::linalg_cholesky_ex(covariance))
                                  .mv(Normals({&noise, 1}, size)[0]);
    const double* y = values.const_data_ptr<double>();
    const auto part = [&](int64_t first, int64_t end) {
      return PointList{{x.data() + first, x.data() + end},
                       std::vector<int64_t>(end - first),
                       {y + first, y + end}};
    };
    return {part(0, context_size), part(context_size, size)};
  }

 private:
  Gp options_;
};

DataRegistry::Created CreateGp(const Gp& options) {
  if (options.min_input() > options.max_input()) {
    return absl::InvalidArgumentError("min_input exceeds max_input");
  }
  return std::make_unique<GpData>(options);
}

NP_REGISTER(DataRegistry, gp, CreateGp);

}  // namespace
}  // namespace np
