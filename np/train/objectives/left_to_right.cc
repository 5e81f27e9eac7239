#include <cmath>

#include "np/core/gaussian.h"
#include "np/core/objective.h"
#include "np/core/random_tensor.h"
#include "np/core/requirements.h"
#include "np/train/objectives/left_to_right.pb.h"

namespace np {
namespace {

// [B, 1]: integers below `ends`, from a uniform number to the given power.
at::Tensor Below(const at::Tensor& ends, Streams streams, int power) {
  return NormalCdf(Normals(streams, 1))
      .pow(power)
      .mul(ends.unsqueeze(1))
      .floor();
}

class LeftToRightObjective : public Objective {
 public:
  explicit LeftToRightObjective(const LeftToRight& options)
      : horizon_(options.horizon()) {}

  absl::Status Check(const Model& model) const override {
    return RequireExactDensity(model);
  }

  at::Tensor Value(const Model& model, const Task& task,
                   Streams streams) const override {
    const Inputs& given = task.context.inputs;
    const at::Tensor kept = RandomOrder(given, streams)
                                .argsort()
                                .lt(Below(given.Mask().sum(1).add(1),
                                          ForkEach(streams, "context"), 1));

    const auto& [targets, y] = task.targets;
    const at::Tensor count = targets.Mask().sum(1);
    const at::Tensor ahead =
        targets.x.select(2, 0)
            .where(targets.Mask(), INFINITY)
            .argsort(/*stable=*/true, 1)
            .argsort()
            .sub(Below(count, ForkEach(streams, "place"), 2));
    const Inputs rest = targets.Where(ahead.ge(0));
    const at::Tensor weights =
        ahead.div(-horizon_).where(rest.Mask(), -INFINITY).softmax(1);
    return model
        .Predict(Join({given.Where(kept), task.context.y},
                      {targets.Where(ahead.lt(0)), y}),
                 rest)
        ->MarginalLogDensity(y)
        .where(rest.Mask(), 0)
        .mul(weights)
        .sum(1)
        .mul(count);
  }

 private:
  double horizon_;
};

NP_REGISTER(ObjectiveRegistry, left_to_right, kConstruct<LeftToRightObjective>);

}  // namespace
}  // namespace np
