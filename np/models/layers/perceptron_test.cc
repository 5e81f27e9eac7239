#include "np/models/layers/perceptron.h"

#include <gtest/gtest.h>
#include <torch/csrc/autograd/autograd.h>

#include <vector>

#include "np/core/random_tensor.h"
#include "np/testing/fixtures.h"

namespace np {
namespace {

TEST(Perceptron, MatchesPlainLibtorchInFloat64) {
  for (int seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const int inputs = random.Integer(1, 70);
    const int width = random.Integer(1, 90);
    const Perceptron perceptron(inputs, width, seed % 4, 1 + 3 * seed, random);
    const at::Tensor input =
        UniformParameter({3, 5 * seed, inputs}, 1, random.Fork("input"));
    std::vector<at::Tensor> leaves = {input};
    for (const auto& [name, tensor] : perceptron.Parameters()) {
      leaves.push_back(tensor);
    }
    const at::Tensor tuned = perceptron(input);
    const at::Tensor plain = perceptron.Plain(input.to(at::kDouble));
    EXPECT_LT(Discrepancy(tuned, plain), 1e-5);
    const auto actual = torch::autograd::grad({tuned.sin().sum()}, leaves);
    const auto expected = torch::autograd::grad({plain.sin().sum()}, leaves);
    for (size_t i = 0; i < leaves.size(); ++i) {
      EXPECT_LT(Discrepancy(actual[i], expected[i]), 1e-5) << i;
    }
    const c10::NoGradGuard no_gradients;
    EXPECT_TRUE(perceptron(input).equal(tuned));
  }
}

}  // namespace
}  // namespace np
