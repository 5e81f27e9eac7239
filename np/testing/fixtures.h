// Small things that tests and benchmarks make.

#ifndef NP_TESTING_FIXTURES_H_
#define NP_TESTING_FIXTURES_H_

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "google/protobuf/message.h"
#include "np/core/deployment.h"
#include "np/core/model.h"
#include "np/core/objective.h"
#include "np/core/random.h"
#include "np/core/task.h"

namespace np {

// Parses and resolves a text proto, or dies.
void ParseInto(std::string_view text, google::protobuf::Message& message);

template <typename Message>
Message Parse(std::string_view text) {
  Message message;
  ParseInto(text, message);
  return message;
}

// The text is what stands inside the slot, such as "[np.conv_cnp] {}".
std::unique_ptr<Model> MakeModel(std::string_view text, const Shape& shape = {},
                                 uint64_t seed = 0);
std::unique_ptr<Deployment> MakeDeployment(std::string_view text);
std::unique_ptr<Objective> DefaultObjective(const Model& model);

// Inputs uniform on [-extent, extent], values on [-1, 1], and any channel.
TaskData RandomTask(const Shape& shape, int64_t context_size,
                    int64_t target_size, Random random, double extent = 2);

// One such task for each context size, as a batch.
Task RandomBatch(const Shape& shape, const std::vector<int64_t>& context_sizes,
                 int64_t target_size, uint64_t seed = 0, double extent = 2);

std::vector<Random> MakeStreams(int64_t count, uint64_t seed = 0);

// The largest difference, relative to the largest expected value if that is
// above one. Infinite if the shapes differ or anything is not finite.
double Discrepancy(const at::Tensor& actual, const at::Tensor& expected);

}  // namespace np

#endif  // NP_TESTING_FIXTURES_H_
