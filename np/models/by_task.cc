#include "np/models/by_task.h"

#include <ATen/ops/cat.h>

#include <span>
#include <utility>

#include "absl/functional/function_ref.h"

namespace np {
namespace {

class ByTask : public Distribution {
 public:
  explicit ByTask(std::vector<PartialPrediction> parts)
      : parts_(std::move(parts)), positions_(Concatenate([](const Part& part) {
                                               return part.tasks;
                                             }).argsort()) {}

  at::Tensor Sample(Streams streams) const override {
    const int64_t samples = std::ssize(streams) / positions_.size(0);
    return Gather([&](const Part& part) {
      std::vector<Random> own;
      for (const int64_t task : std::span(part.tasks.const_data_ptr<int64_t>(),
                                          part.tasks.size(0))) {
        const Streams of_task = streams.subspan(task * samples, samples);
        own.append_range(of_task);
      }
      return part.distribution->Sample(own);
    });
  }

  at::Tensor MarginalLogDensity(const at::Tensor& y) const override {
    return Gather([&](const Part& part) {
      return part.distribution->MarginalLogDensity(
          y.index_select(0, part.tasks));
    });
  }

  at::Tensor Cdf(const at::Tensor& y) const override {
    return Gather([&](const Part& part) {
      return part.distribution->Cdf(y.index_select(0, part.tasks));
    });
  }

  at::Tensor Mean() const override {
    return Gather([](const Part& part) { return part.distribution->Mean(); });
  }

  at::Tensor Variance() const override {
    return Gather(
        [](const Part& part) { return part.distribution->Variance(); });
  }

  at::Tensor Quantile(double probability) const override {
    return Gather([&](const Part& part) {
      return part.distribution->Quantile(probability);
    });
  }

 private:
  using Part = PartialPrediction;
  using Answer = absl::FunctionRef<at::Tensor(const Part&)>;

  at::Tensor LogDensities(const at::Tensor& y) const override {
    return Gather([&](const Part& part) {
      return part.distribution->LogDensity(y.index_select(0, part.tasks));
    });
  }

  at::Tensor Concatenate(Answer answer) const {
    std::vector<at::Tensor> answers;
    answers.reserve(parts_.size());
    for (const Part& part : parts_) answers.push_back(answer(part));
    return at::cat(answers);
  }

  at::Tensor Gather(Answer answer) const {
    return Concatenate(answer).index_select(0, positions_);
  }

  std::vector<Part> parts_;
  // Where each task stands among the parts' answers.
  at::Tensor positions_;
};

}  // namespace

std::unique_ptr<Distribution> JoinByTask(std::vector<PartialPrediction> parts) {
  if (parts.size() == 1) return std::move(parts.front().distribution);
  return std::make_unique<ByTask>(std::move(parts));
}

}  // namespace np
