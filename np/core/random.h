#ifndef NP_CORE_RANDOM_H_
#define NP_CORE_RANDOM_H_

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace np {

// A 64-bit hash that is the same in every process and on every platform.
uint64_t Fingerprint(std::string_view bytes);

// A stream of random numbers that is named by a path of keys:
//
//   Random(seed).Fork("test").Fork(task_index).Fork("order")
//
// A fork depends on the path alone, not on what has been drawn, so results do
// not depend on batching or threads. The standard distributions differ between
// libraries, which is why these are spelt out.
class Random {
 public:
  explicit Random(uint64_t seed);

  Random Fork(uint64_t index) const;
  Random Fork(std::string_view purpose) const;

  // On [lower, upper).
  double Uniform(double lower = 0, double upper = 1);
  // On [lower, upper], ends included.
  int64_t Integer(int64_t lower, int64_t upper);
  void FillNormal(std::span<double> values);

 private:
  uint64_t key_;
  uint64_t draws_ = 0;
};

// std::shuffle differs between libraries.
void Shuffle(auto&& values, Random random) {
  for (int64_t i = std::ssize(values) - 1; i > 0; --i) {
    std::swap(values[i], values[random.Integer(0, i)]);
  }
}

// One stream for each task of a batch, or for each sample of each task.
using Streams = std::span<const Random>;

std::vector<Random> ForkEach(Streams streams, std::string_view purpose);

// The forks first, ..., first + count - 1 of each stream in turn.
std::vector<Random> ForkEach(Streams streams, int64_t first, int64_t count);

}  // namespace np

#endif  // NP_CORE_RANDOM_H_
