#include "np/core/gaussian.h"
#include "np/core/head.h"
#include "np/models/heads/kvv.pb.h"
#include "np/models/heads/variance.h"

namespace np {
namespace {

constexpr int64_t kMaxTargets = 10'000;

class KvvHead : public Head {
 public:
  KvvHead(const Kvv& options, const HeadSetup& setup)
      : embedding_(options.embedding()), floor_(setup) {}

  int width() const override { return 3 + embedding_; }

  std::unique_ptr<Distribution> Predict(const at::Tensor& features,
                                        const Inputs& targets) const override {
    TORCH_CHECK(targets.size() <= kMaxTargets, "[np.kvv] takes at most ",
                kMaxTargets, " targets, not ", targets.size());
    const std::vector<at::Tensor> parts =
        features.to(at::kDouble).split_with_sizes({1, 1, 1, embedding_}, 2);
    const at::Tensor& v = parts[2];
    const at::Tensor& g = parts[3];
    const at::Tensor half_square = g.square().sum(2, /*keepdim=*/true).div(2);
    const at::Tensor signal = g.bmm(g.mT())
                                  .sub(half_square.add(half_square.mT()))
                                  .exp()
                                  .mul(v.mul(v.mT()));
    return std::make_unique<DenseGaussian>(
        parts[0].squeeze(2),
        signal.add(
            floor_(VarianceFrom(parts[1].squeeze(2)), targets).diag_embed()),
        targets.Mask());
  }

 private:
  int embedding_;
  StepFloor floor_;
};

NP_REGISTER(HeadRegistry, kvv, kConstruct<KvvHead>);

}  // namespace
}  // namespace np
