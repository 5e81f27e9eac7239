#ifndef NP_EVAL_PASS_COUNTER_H_
#define NP_EVAL_PASS_COUNTER_H_

#include <atomic>
#include <cstdint>
#include <memory>

#include "np/core/model.h"

namespace np {

// Stands in for a model, and counts its passes: one for each task of each
// prediction, be it in full or incremental.
class PassCounter : public Model, public Denoiser, public Latent {
 public:
  explicit PassCounter(const Model& model) : model_(model) {}

  int64_t passes() const { return passes_; }

  std::unique_ptr<Distribution> Predict(const Points& context,
                                        const Inputs& targets) const override;
  std::unique_ptr<Conditioner> Condition(const Points& context) const override;
  std::unique_ptr<Distribution> PredictLevel(
      const Points& context, const Chains& chains, const Inputs& targets,
      const at::Tensor& level) const override;

  LatentDraws Draw(const Points& context, const Points* informed,
                   const Inputs& targets, Streams streams) const override {
    passes_ += std::ssize(streams);
    return model_.latent()->Draw(context, informed, targets, streams);
  }

  const Latent* latent() const override {
    return model_.latent() ? this : nullptr;
  }
  Capabilities capabilities() const override { return model_.capabilities(); }
  NamedTensors Parameters() const override { return model_.Parameters(); }
  const Denoiser* denoiser() const override {
    return model_.denoiser() ? this : nullptr;
  }
  int levels() const override { return inner().levels(); }
  int64_t auxiliary_points() const override {
    return inner().auxiliary_points();
  }
  Inputs NoisyInputs(const Inputs& targets, Streams streams) const override {
    return inner().NoisyInputs(targets, streams);
  }
  LevelNoise Noise(int level) const override { return inner().Noise(level); }
  Chains AddNoise(const Points& clean, Streams streams) const override {
    return inner().AddNoise(clean, streams);
  }
  at::Tensor NoiseLogDensity(const Chains& chains) const override {
    return inner().NoiseLogDensity(chains);
  }

 private:
  const Denoiser& inner() const { return *model_.denoiser(); }

  const Model& model_;
  mutable std::atomic<int64_t> passes_ = 0;
};

}  // namespace np

#endif  // NP_EVAL_PASS_COUNTER_H_
