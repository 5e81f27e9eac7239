// Without libFuzzer, gives a target the files that the arguments name.

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "np/core/file.h"
#include "np/fuzz/fuzz.h"

namespace {

std::vector<std::string> seeds;

TEST(Fuzz, SurvivesItsSeeds) {
  ASSERT_FALSE(seeds.empty());
  for (const std::string& seed : seeds) {
    EXPECT_NO_THROW(np::Fuzz(np::ReadFile(seed, 1 << 20).value())) << seed;
  }
}

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  seeds.assign(argv + 1, argv + argc);
  return RUN_ALL_TESTS();
}
