// What the latent neural processes share.

#ifndef NP_MODELS_LATENT_MODEL_H_
#define NP_MODELS_LATENT_MODEL_H_

#include <ATen/core/Tensor.h>

#include <memory>
#include <string_view>
#include <vector>

#include "np/core/model.h"

namespace np {

// Independent Gaussians over a latent variable, [B, 1, cells, channels].
struct Belief {
  // From [B, cells, 2 channels].
  explicit Belief(const at::Tensor& features);

  // From standard normals [B, S, cells, channels].
  at::Tensor Draw(const at::Tensor& noise) const {
    return mean.addcmul(deviation, noise);
  }

  at::Tensor mean;
  at::Tensor deviation;
};

// The prior p and the proposal q, which are one unless q is informed.
struct Beliefs {
  // log p(z) - log q(z) for z = proposal.Draw(noise), as [B, S].
  at::Tensor LogRatio(const at::Tensor& noise) const;
  // KL(q || p), [B].
  at::Tensor Divergence() const;

  Belief prior;
  Belief proposal;
  // [B, 1, cells, 1]: 1 at the cells that count. Undefined if q is p.
  at::Tensor counted;
};

// Its prediction is the mixture over a fixed set of draws from the prior. That
// is a normalised density, so every deployment can run it.
class LatentModel : public Model, public Latent {
 public:
  std::unique_ptr<Distribution> Predict(const Points& context,
                                        const Inputs& targets) const final;

  std::string_view default_objective() const final {
    return "np.latent_likelihood";
  }

  const Latent* latent() const final { return this; }

 protected:
  explicit LatentModel(int samples) : samples_(samples) {}

  // The streams of those draws, the same in each task.
  std::vector<Random> FixedStreams(int64_t tasks) const;

  std::unique_ptr<Distribution> Mix(LatentDraws draws) const;

 private:
  int samples_;
};

// Each task so many times in turn.
Inputs Repeated(const Inputs& inputs, int64_t times);

}  // namespace np

#endif  // NP_MODELS_LATENT_MODEL_H_
