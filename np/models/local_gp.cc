#include <ATen/ops/zeros.h>

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "np/models/composed.h"
#include "np/models/kriging/correction.h"
#include "np/models/kriging/neighbourhood.h"
#include "np/models/kriging/point_index.h"
#include "np/models/kriging/prior.h"
#include "np/models/local_gp.pb.h"

namespace np {
namespace {

class LocalGpModel : public Model {
 public:
  LocalGpModel(const LocalGp& options, const Shape& shape,
               std::unique_ptr<Head> head, Random random)
      : neighbours_(options.neighbours()),
        prior_({shape,
                {options.extent().begin(), options.extent().end()},
                options.scales(),
                options.waves(),
                options.width(),
                options.site_effects()},
               random.Fork("prior")),
        head_(std::move(head)) {
    if (options.width() == 0 && head_->real_line()) return;
    correction_.emplace(shape, prior_.description_width(), options.width(),
                        head_->width(), random.Fork("correction"));
  }

  Capabilities capabilities() const override {
    return {.real_line = head_->real_line()};
  }

  std::unique_ptr<Distribution> Predict(const Points& context,
                                        const Inputs& targets) const override {
    return Condition(context)->Predict(targets);
  }

  std::unique_ptr<Conditioner> Condition(const Points& context) const override {
    auto state = std::make_unique<State>(
        *this, std::vector<PointIndex>(context.inputs.tasks(), prior_.Index()));
    state->Observe(context);
    return state;
  }

  NamedTensors Parameters() const override {
    return Named({{"prior.", prior_.Parameters()},
                  {"correction.",
                   correction_ ? correction_->Parameters() : NamedTensors()},
                  {"head.", head_->Parameters()}});
  }

 private:
  class State : public Conditioner {
   public:
    State(const LocalGpModel& model, std::vector<PointIndex> tasks)
        : model_(model), tasks_(std::move(tasks)) {}

    void Observe(const Points& points) override {
      const at::Tensor x = points.inputs.x.contiguous();
      const at::Tensor channel = points.inputs.channel.contiguous();
      const at::Tensor y = points.y.contiguous();
      const int64_t size = points.inputs.size();
      for (size_t b = 0; b < tasks_.size(); ++b) {
        tasks_[b].Add(x.const_data_ptr<double>() + b * size * x.size(2),
                      channel.const_data_ptr<int64_t>() + b * size,
                      y.const_data_ptr<double>() + b * size, size);
      }
    }

    std::unique_ptr<Distribution> Predict(const Inputs& targets) override {
      return model_.PredictFrom(
          Neighbourhoods::Find(tasks_, targets, model_.neighbours_), targets);
    }

    std::unique_ptr<Conditioner> Select(const at::Tensor& indices) override {
      std::vector<PointIndex> tasks;
      tasks.reserve(indices.size(0));
      for (int64_t i = 0; i < indices.size(0); ++i) {
        tasks.push_back(tasks_[indices[i].item<int64_t>()]);
      }
      return std::make_unique<State>(model_, std::move(tasks));
    }

   private:
    const LocalGpModel& model_;
    std::vector<PointIndex> tasks_;
  };

  std::unique_ptr<Distribution> PredictFrom(const Neighbourhoods& points,
                                            const Inputs& targets) const {
    const Prior::Posterior posterior = prior_.Condition(points);
    const at::IntArrayRef sizes = targets.channel.sizes();
    const at::Tensor features =
        correction_ ? (*correction_)(points, posterior)
                    : at::zeros({points.targets(), head_->width()});
    return head_->Correct({posterior.guess.mean.view(sizes),
                           posterior.guess.variance.reshape(sizes)},
                          features.unflatten(0, sizes), targets);
  }

  int neighbours_;
  Prior prior_;
  std::optional<Correction> correction_;
  std::unique_ptr<Head> head_;
};

ModelRegistry::Created CreateLocalGp(const LocalGp& options, const Shape& shape,
                                     Random random) {
  ABSL_ASSIGN_OR_RETURN(auto head,
                        CreateHead(options.head(), shape, 1, random));
  return std::make_unique<LocalGpModel>(options, shape, std::move(head),
                                        random);
}

NP_REGISTER(ModelRegistry, local_gp, CreateLocalGp);

}  // namespace
}  // namespace np
