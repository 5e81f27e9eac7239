#include "np/eval/pass_counter.h"

#include <utility>

namespace np {
namespace {

class CountingConditioner : public Conditioner {
 public:
  CountingConditioner(std::unique_ptr<Conditioner> inner,
                      std::atomic<int64_t>& passes)
      : inner_(std::move(inner)), passes_(passes) {}

  void Observe(const Points& points) override { inner_->Observe(points); }

  std::unique_ptr<Distribution> Predict(const Inputs& targets) override {
    passes_ += targets.tasks();
    return inner_->Predict(targets);
  }

  std::unique_ptr<Conditioner> Select(const at::Tensor& indices) override {
    return std::make_unique<CountingConditioner>(inner_->Select(indices),
                                                 passes_);
  }

 private:
  std::unique_ptr<Conditioner> inner_;
  std::atomic<int64_t>& passes_;
};

}  // namespace

std::unique_ptr<Distribution> PassCounter::Predict(
    const Points& context, const Inputs& targets) const {
  passes_ += targets.tasks();
  return model_.Predict(context, targets);
}

std::unique_ptr<Conditioner> PassCounter::Condition(
    const Points& context) const {
  return std::make_unique<CountingConditioner>(model_.Condition(context),
                                               passes_);
}

std::unique_ptr<Distribution> PassCounter::PredictLevel(
    const Points& context, const Chains& chains, const Inputs& targets,
    const at::Tensor& level) const {
  passes_ += targets.tasks();
  return inner().PredictLevel(context, chains, targets, level);
}

}  // namespace np
