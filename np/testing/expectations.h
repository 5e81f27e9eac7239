// How conformance checks compare results. Each throws if it is not met.

#ifndef NP_TESTING_EXPECTATIONS_H_
#define NP_TESTING_EXPECTATIONS_H_

#include <ATen/core/Tensor.h>
#include <c10/core/GradMode.h>

#include <string_view>

#include "np/core/task.h"
#include "np/testing/fixtures.h"

namespace np {

// Equal but for float32's rounding.
inline void ExpectClose(const at::Tensor& actual, const at::Tensor& expected,
                        std::string_view what) {
  const double discrepancy = Discrepancy(actual, expected);
  TORCH_CHECK(discrepancy < 1e-5, what, " changed by ", discrepancy);
}

inline void ExpectFinite(const at::Tensor& values, std::string_view what) {
  TORCH_CHECK(values.isfinite().all().item<bool>(), what, " is not finite");
}

// Appends padding whose inputs and values would matter if they were read.
inline Points WithPadding(const Points& points) {
  const Points some = points.Slice(0, 2);
  return Join(points, {{some.inputs.x.add(0.01),
                        some.inputs.channel.mul(0).add(kPadding)},
                       some.y.add(3)});
}

// Gives the targets values that the model allows.
inline Task InSupport(const Model& model, Task task) {
  if (model.capabilities().real_line) return task;
  const c10::NoGradGuard no_gradients;
  task.targets.y = model.Predict(task.context, task.targets.inputs)
                       ->Sample(MakeStreams(task.targets.inputs.tasks()))
                       .squeeze(1);
  return task;
}

inline Task FirstTask(const Task& task) {
  const at::Tensor first = task.targets.inputs.channel.new_zeros({1});
  return {task.context.Select(first), task.targets.Select(first)};
}

}  // namespace np

#endif  // NP_TESTING_EXPECTATIONS_H_
