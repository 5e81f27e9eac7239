#ifndef NP_MODELS_KRIGING_PRIOR_H_
#define NP_MODELS_KRIGING_PRIOR_H_

#include <ATen/core/Tensor.h>

#include <optional>
#include <vector>

#include "np/core/data_set.h"
#include "np/core/head.h"
#include "np/core/parameters.h"
#include "np/models/kriging/neighbourhood.h"
#include "np/models/kriging/solve.h"
#include "np/models/layers/perceptron.h"

namespace np {

// A Gaussian process with learned parameters. local_gp.proto describes it.
class Prior {
 public:
  struct Options {
    Shape shape;
    std::vector<double> extent;
    int scales = 1;
    int waves = 0;
    // If above 0, the prior varies from point to point, and warps the values.
    int width = 0;
    bool site_effects = false;
  };

  struct Posterior {
    Guess guess;  // [T]
    // As in Kriged, for the warped values.
    at::Tensor variance;
    at::Tensor parts;
    // [T, description_width()], float32: what and where each target is.
    at::Tensor description;
  };

  Prior(Options options, Random random);

  Posterior Condition(const Neighbourhoods& points) const;

  // An empty one, whose distances are in typical length scales.
  PointIndex Index() const;

  int description_width() const;
  NamedTensors Parameters() const;

 private:
  // A parameter in float64 on the host.
  at::Tensor Value(const char* name) const;

  // [P, located + covariates], of order one.
  at::Tensor Trends(const at::Tensor& x) const;

  // [P, Effects]: how each point departs from the stationary prior.
  at::Tensor Effects(const Neighbourhoods& points,
                     const at::Tensor& description) const;

  // Each term's positions and loadings.
  void AddTerms(const Neighbourhoods& points, const at::Tensor& effects,
                std::vector<at::Tensor>& features) const;

  Options options_;
  int located_;
  int channels_;
  at::Tensor extent_;
  std::vector<CovarianceTerm> terms_;
  NamedTensors tensors_;
  std::optional<Perceptron> effects_;
};

}  // namespace np

#endif  // NP_MODELS_KRIGING_PRIOR_H_
