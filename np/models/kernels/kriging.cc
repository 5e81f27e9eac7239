#include "np/models/kernels/kriging.h"

#include <hwy/aligned_allocator.h>

#include <algorithm>

// Highway compiles the rest of this file once for each instruction set.
// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "np/models/kernels/kriging.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include <hwy/contrib/math/math-inl.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace np::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<double, 8> kTag;
using Vector = hn::Vec<decltype(kTag)>;
constexpr int kLanes = hn::MaxLanes(kTag);

// Zeroed rows, with a column for each neighbour, the target, and one more.
class Rows {
 public:
  Rows(int64_t rows, const KrigingProblem& problem)
      : columns_(hwy::RoundUpTo(problem.neighbours.size() + 2, kLanes)),
        values_(rows * columns_) {}

  int64_t columns() const { return columns_; }
  double* operator[](int64_t row) { return &values_[row * columns_]; }
  const double* operator[](int64_t row) const {
    return &values_[row * columns_];
  }

 private:
  int64_t columns_;
  hwy::AlignedVector<double> values_;
};

int64_t RowOf(const KrigingProblem& problem, int64_t point) {
  return point < std::ssize(problem.neighbours) ? problem.neighbours[point]
                                                : problem.target;
}

// A row for each feature.
Rows Gather(const KrigingProblem& problem) {
  Rows features(problem.width, problem);
  for (int64_t i = 0; i <= std::ssize(problem.neighbours); ++i) {
    const double* row = problem.features + RowOf(problem, i) * problem.width;
    for (int64_t f = 0; f < problem.width; ++f) features[f][i] = row[f];
  }
  return features;
}

HWY_INLINE void AddProduct(Vector a, Vector b, double* sum) {
  hn::Store(hn::MulAdd(a, b, hn::Load(kTag, sum)), kTag, sum);
}

// One term, between the points from i on and the point j.
struct Pairs {
  HWY_INLINE Pairs(const Rows& features, int first, CovarianceTerm term,
                   int64_t i, int64_t j) {
    for (int f = first + term.dims; f < first + term.dims + term.rank; ++f) {
      loading = hn::MulAdd(hn::Load(kTag, features[f] + i),
                           hn::Set(kTag, features[f][j]), loading);
    }
    if (term.dims == 0) return;
    Vector squares = hn::Zero(kTag);
    for (int f = first; f < first + term.dims; ++f) {
      const Vector gap = hn::Sub(hn::Load(kTag, features[f] + i),
                                 hn::Set(kTag, features[f][j]));
      squares = hn::MulAdd(gap, gap, squares);
    }
    // Beyond this, products would soon be denormal, which is slow.
    const Vector s = hn::Min(hn::Sqrt(squares), hn::Set(kTag, 60));
    const Vector decay = hn::Exp(kTag, hn::Neg(s));
    const Vector linear = hn::MulAdd(s, decay, decay);
    matern = hn::MulAdd(hn::Mul(s, s), hn::Mul(decay, hn::Set(kTag, 1.0 / 3)),
                        linear);
    slope = hn::Mul(linear, hn::Set(kTag, -1.0 / 3));
  }

  Vector loading = hn::Zero(kTag);
  Vector matern = hn::Set(kTag, 1);
  // The gradient of `matern` by z, divided by z - z'.
  Vector slope = hn::Zero(kTag);
};

// One step of Gauss-Jordan inversion in place.
HWY_INLINE void Eliminate(int64_t p, int64_t rows, Rows& matrix) {
  double* pivot_row = matrix[p];
  const double inverse = 1 / pivot_row[p];
  // With this, the loop also leaves -factor * inverse in column p.
  pivot_row[p] += 1;
  for (int64_t j = 0; j < matrix.columns(); j += kLanes) {
    hn::Store(hn::Mul(hn::Load(kTag, pivot_row + j), hn::Set(kTag, inverse)),
              kTag, pivot_row + j);
  }
  for (int64_t i = 0; i < rows; ++i) {
    if (i == p) continue;
    double* row = matrix[i];
    const Vector factor = hn::Set(kTag, -row[p]);
    for (int64_t j = 0; j < matrix.columns(); j += kLanes) {
      AddProduct(factor, hn::Load(kTag, pivot_row + j), row + j);
    }
  }
  pivot_row[p] = inverse;
}

}  // namespace

// Inverting K within ((K, k, r), (k', prior variance, 0)) leaves
// ((inverse(K), weights, surprises), (., variance, -mean)).
void Krige(const KrigingProblem& problem, double* solution) {
  const int64_t n = std::ssize(problem.neighbours);
  const Rows features = Gather(problem);
  Rows matrix(n + 1, problem);
  int first = 2;
  for (const CovarianceTerm term : problem.terms) {
    for (int64_t j = 0; j <= n; ++j) {
      for (int64_t i = 0; i <= j; i += kLanes) {
        const Pairs pairs(features, first, term, i, j);
        AddProduct(pairs.loading, pairs.matern, matrix[j] + i);
      }
    }
    first += term.dims + term.rank;
  }
  for (int64_t j = 0; j <= n; ++j) {
    for (int64_t i = 0; i < j; ++i) matrix[i][j] = matrix[j][i];
    matrix[j][j] += features[1][j];
    matrix[j][n + 1] = j < n ? features[0][j] : 0;
  }
  for (int64_t p = 0; p < n; ++p) Eliminate(p, n + 1, matrix);
  solution[kMeanResidual] = -matrix[n][n + 1];
  solution[kVariance] = std::max(matrix[n][n], features[1][n]);
  for (int64_t i = 0; i < n; ++i) {
    double* own = solution + kMoments + i * kParts;
    own[kWeight] = matrix[i][n];
    own[kSurprise] = matrix[i][n + 1];
    own[kPrecision] = matrix[i][i];
  }
}

// With u = (-weights, 1) and a = (surprises, 0), a change dC of all points'
// covariance moves the mean by u' dC a and the variance by u' dC u. So with
// b = by_mean a + by_variance u, the pair (i, j) has the gradient
// u_i b_j + b_i u_j.
void KrigeBackward(const KrigingProblem& problem, const double* solution,
                   const double* by_moments, double* by_features) {
  const int64_t n = std::ssize(problem.neighbours);
  const Rows features = Gather(problem);
  Rows sums(problem.width, problem);
  Rows factors(2, problem);
  double* u = factors[0];
  double* b = factors[1];
  for (int64_t i = 0; i <= n; ++i) {
    const double* own = solution + kMoments + i * kParts;
    u[i] = i < n ? -own[kWeight] : 1;
    b[i] = by_moments[kMeanResidual] * (i < n ? own[kSurprise] : 0) +
           by_moments[kVariance] * u[i];
    sums[0][i] = i < n ? by_moments[kMeanResidual] * own[kWeight] : 0;
    sums[1][i] = u[i] * b[i];
  }
  int first = 2;
  for (const CovarianceTerm term : problem.terms) {
    const int middle = first + term.dims;
    for (int64_t j = 0; j <= n; ++j) {
      for (int64_t i = 0; i <= n; i += kLanes) {
        const Pairs pairs(features, first, term, i, j);
        const Vector by_pair =
            hn::MulAdd(hn::Load(kTag, u + i), hn::Set(kTag, b[j]),
                       hn::Mul(hn::Load(kTag, b + i), hn::Set(kTag, u[j])));
        const Vector by_gap =
            hn::Mul(by_pair, hn::Mul(pairs.loading, pairs.slope));
        for (int f = first; f < middle; ++f) {
          AddProduct(by_gap,
                     hn::Sub(hn::Load(kTag, features[f] + i),
                             hn::Set(kTag, features[f][j])),
                     sums[f] + i);
        }
        const Vector by_loading = hn::Mul(by_pair, pairs.matern);
        for (int f = middle; f < middle + term.rank; ++f) {
          AddProduct(by_loading, hn::Set(kTag, features[f][j]), sums[f] + i);
        }
      }
    }
    first = middle + term.rank;
  }
  for (int64_t i = 0; i <= n; ++i) {
    double* row = by_features + RowOf(problem, i) * problem.width;
    for (int64_t f = 0; f < problem.width; ++f) row[f] += sums[f][i];
  }
}

}  // namespace np::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace np {

HWY_EXPORT(Krige);
HWY_EXPORT(KrigeBackward);

void Krige(const KrigingProblem& problem, double* solution) {
  HWY_DYNAMIC_DISPATCH(Krige)(problem, solution);
}

void KrigeBackward(const KrigingProblem& problem, const double* solution,
                   const double* by_moments, double* by_features) {
  HWY_DYNAMIC_DISPATCH(KrigeBackward)(problem, solution, by_moments,
                                      by_features);
}

}  // namespace np
#endif  // HWY_ONCE
