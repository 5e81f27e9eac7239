#include "np/core/random.h"

#include <cmath>

namespace np {
namespace {

constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

// The output function of SplitMix64 (Steele, Lea and Flood, 2014).
uint64_t Mix(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

}  // namespace

uint64_t Fingerprint(std::string_view bytes) {
  uint64_t hash = 0;
  for (const unsigned char byte : bytes) hash = Mix(hash + kGoldenRatio + byte);
  return hash;
}

Random::Random(uint64_t seed) : key_(Mix(seed + kGoldenRatio)) {}

Random Random::Fork(uint64_t index) const {
  return Random(key_ ^ Mix(index * kGoldenRatio + 1));
}

Random Random::Fork(std::string_view purpose) const {
  return Fork(Fingerprint(purpose));
}

double Random::Uniform(double lower, double upper) {
  const uint64_t bits = Mix(key_ + ++draws_ * kGoldenRatio);
  return lower + (upper - lower) * static_cast<double>(bits >> 11) * 0x1p-53;
}

int64_t Random::Integer(int64_t lower, int64_t upper) {
  return lower + static_cast<int64_t>(Uniform() * (upper - lower + 1));
}

// Marsaglia's polar method: a point in the unit disc gives two normals.
void Random::FillNormal(std::span<double> values) {
  for (size_t i = 0; i < values.size();) {
    const double u = Uniform(-1, 1);
    const double v = Uniform(-1, 1);
    const double square = u * u + v * v;
    if (square >= 1 || square == 0) continue;
    const double scale = std::sqrt(-2 * std::log(square) / square);
    values[i++] = u * scale;
    if (i < values.size()) values[i++] = v * scale;
  }
}

std::vector<Random> ForkEach(Streams streams, std::string_view purpose) {
  std::vector<Random> forks;
  forks.reserve(streams.size());
  for (const Random& stream : streams) forks.push_back(stream.Fork(purpose));
  return forks;
}

std::vector<Random> ForkEach(Streams streams, int64_t first, int64_t count) {
  std::vector<Random> forks;
  forks.reserve(streams.size() * count);
  for (const Random& stream : streams) {
    for (int64_t i = 0; i < count; ++i) forks.push_back(stream.Fork(first + i));
  }
  return forks;
}

}  // namespace np
