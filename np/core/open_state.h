#ifndef NP_CORE_OPEN_STATE_H_
#define NP_CORE_OPEN_STATE_H_

#include <ATen/core/Tensor.h>

#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

#include "np/core/task.h"

namespace np {

// What a model or an encoder knows of one batch's contexts. It must not outlive
// its source, nor a change of the source's parameters.
template <typename Result>
class OpenState {
 public:
  virtual ~OpenState() = default;

  // Adds to each task's context. Values from QueueSample() of the model's own
  // prediction may still be on its GPU.
  virtual void Observe(const Points& points) = 0;

  virtual Result Predict(const Inputs& targets) = 0;

  // A batch of independent copies of the given tasks, which may repeat.
  virtual std::unique_ptr<OpenState> Select(const at::Tensor& indices) = 0;
};

// Keeps the points, and runs source.Predict() on all of them each time.
template <typename Source, typename Result>
class RerunState : public OpenState<Result> {
 public:
  RerunState(const Source& source, Points context)
      : source_(source), context_(std::move(context)) {}

  void Observe(const Points& points) override {
    context_ = Join(context_, points);
  }

  Result Predict(const Inputs& targets) override {
    return source_.Predict(context_, targets);
  }

  std::unique_ptr<OpenState<Result>> Select(
      const at::Tensor& indices) override {
    return std::make_unique<RerunState>(source_, context_.Select(indices));
  }

 private:
  const Source& source_;
  Points context_;
};

}  // namespace np

#endif  // NP_CORE_OPEN_STATE_H_
