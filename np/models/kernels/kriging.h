// A Gaussian process at one target, given a few neighbours.

#ifndef NP_MODELS_KERNELS_KRIGING_H_
#define NP_MODELS_KERNELS_KRIGING_H_

#include <cstdint>
#include <span>

namespace np {

// Adds (a . a') Matern(|z - z'|) to the covariance of two points, which each
// have a position z of `dims` numbers and then loadings a of `rank` numbers.
// Matern(s) is (1 + s + s^2 / 3) exp(-s).
struct CovarianceTerm {
  int dims = 0;
  int rank = 0;
};

struct KrigingProblem {
  std::span<const CovarianceTerm> terms;
  // A row for each point: its residual from the prior's mean, the variance of
  // its noise, and then its numbers for each term.
  const double* features = nullptr;
  int64_t width = 0;
  // The rows of the neighbours, and of the target.
  std::span<const int64_t> neighbours;
  int64_t target = 0;
};

// With K the neighbours' covariance, k theirs with the target and r their
// residuals, a solution has the target's mean residual and its variance, and
// then three numbers for each neighbour.
enum SolutionMoment { kMeanResidual, kVariance, kMoments };
enum SolutionPart {
  kWeight,     // Of inverse(K) k.
  kSurprise,   // Of inverse(K) r.
  kPrecision,  // Of the diagonal of inverse(K).
  kParts
};

void Krige(const KrigingProblem& problem, double* solution);

// Adds to `by_features`, given the gradient by the solution's two moments.
void KrigeBackward(const KrigingProblem& problem, const double* solution,
                   const double* by_moments, double* by_features);

}  // namespace np

#endif  // NP_MODELS_KERNELS_KRIGING_H_
