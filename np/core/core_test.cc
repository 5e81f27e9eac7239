// Random streams, files, devices and logging.

#include <ATen/ops/arange.h>
#include <ATen/ops/full.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

#include "absl/time/clock.h"
#include "np/core/deviance.h"
#include "np/core/device.h"
#include "np/core/file.h"
#include "np/core/file_lock.h"
#include "np/core/logging.h"
#include "np/core/model_file.h"
#include "np/core/random.h"
#include "np/core/random_tensor.h"
#include "np/core/safetensors.h"
#include "np/testing/fixtures.h"

// After logging.h, libtorch's own macros must not come back.
#include <torch/csrc/autograd/autograd.h>

namespace np {
namespace {

using testing::HasSubstr;

TEST(Device, ManyThreadsMaySolveAtOnceOnAFreshGpu) {
  const absl::StatusOr<at::Device> gpu = OpenDevice("cuda");
  if (!gpu.ok()) GTEST_SKIP() << gpu.status().message();
  const at::Tensor four = at::full({1, 1, 1}, 4.0, at::device(*gpu));
  std::vector<std::jthread> threads(8);
  for (std::jthread& thread : threads) {
    thread = std::jthread(
        [&] { EXPECT_EQ(Solve(four, four).value.item<double>(), 4); });
  }
}

TEST(Logging, GoesThroughGlog) {
  struct Sink : google::LogSink {
    void send(google::LogSeverity /*severity*/, const char* /*path*/,
              const char* /*file*/, int /*line*/,
              const google::LogMessageTime& /*time*/, const char* message,
              size_t size) override {
      text.append(message, size);
    }
    std::string text;
  } sink;
  google::AddLogSink(&sink);
  LOG(WARNING) << "seen";
  google::RemoveLogSink(&sink);
  EXPECT_EQ(sink.text, "seen");
}

TEST(Random, AForkDependsOnItsPathAlone) {
  Random used(7);
  used.Uniform();
  EXPECT_EQ(used.Fork("a").Fork(3).Uniform(),
            Random(7).Fork("a").Fork(3).Uniform());
  EXPECT_NE(used.Fork("a").Fork(3).Uniform(),
            Random(7).Fork(3).Fork("a").Uniform());
  EXPECT_NE(Random(1).Fork(2).Uniform(), Random(2).Fork(1).Uniform());
}

TEST(Random, IntegersAreUniformWithTheirEnds) {
  Random random(0);
  std::vector<int> counts(3);
  for (int i = 0; i < 30'000; ++i) ++counts.at(random.Integer(-1, 1) + 1);
  for (const int count : counts) EXPECT_NEAR(count, 10'000, 330);
}

TEST(Random, NormalsAreIndependentWithinAndAcrossStreams) {
  const at::Tensor normals = Normals(MakeStreams(100'000), 3);
  const auto mean = [](const at::Tensor& values) {
    return values.mean().item<double>();
  };
  EXPECT_NEAR(mean(normals), 0, 0.01);
  EXPECT_NEAR(mean(normals.square()), 1, 0.01);
  EXPECT_NEAR(mean(normals.pow(4)), 3, 0.08);
  EXPECT_NEAR(mean(normals.mul(normals.roll(1, 0))), 0, 0.01);
  EXPECT_NEAR(mean(normals.mul(normals.roll(1, 1))), 0, 0.01);
}

class ModelFileTest : public testing::Test {
 protected:
  std::string ReadError() const {
    return std::string(ReadModelFile(path_).status().message());
  }

  const std::filesystem::path path_ =
      testing::TempDir() + "model_file/model.safetensors";
  const NamedTensors weights_ = {
      {"a", at::arange(6, at::kFloat).view({2, 3}).t()},
      {"b", at::arange(2, at::kDouble)}};
};

TEST_F(ModelFileTest, KeepsConfigAndWeightsAndLeavesNoOtherFile) {
  ASSERT_EQ(WriteModelFile(path_, {"seed: 1\n", weights_}), absl::OkStatus());
  const ModelFile file = ReadModelFile(path_).value();
  EXPECT_EQ(file.config, "seed: 1\n");
  for (const auto& [name, tensor] : weights_) {
    EXPECT_TRUE(file.weights.at(name).equal(tensor));
  }
  EXPECT_EQ(std::ranges::distance(
                std::filesystem::directory_iterator(path_.parent_path())),
            1);
}

TEST_F(ModelFileTest, RefusesEveryTruncation) {
  ASSERT_EQ(WriteModelFile(path_, {"", weights_}), absl::OkStatus());
  for (auto size = std::filesystem::file_size(path_); size-- > 0;) {
    std::filesystem::resize_file(path_, size);
    EXPECT_THAT(ReadError(),
                HasSubstr("model.safetensors is not a whole safetensors file"));
  }
}

// The value is from Python's google-crc32c.
TEST_F(ModelFileTest, HasTheDocumentedChecksum) {
  EXPECT_EQ(Checksum({"seed: 1\n", weights_}), 0xa7b50a35);
}

TEST_F(ModelFileTest, RefusesEveryFlippedBitAndAnAddedByte) {
  ASSERT_EQ(WriteModelFile(path_, {"seed: 1\n", weights_}), absl::OkStatus());
  const std::string whole = ReadFile(path_, 1 << 20).value();
  const auto error = [&](const std::string& bytes) {
    std::ofstream(path_, std::ios::binary) << bytes;
    return ReadError();
  };
  for (size_t bit = 0; bit < 8 * whole.size(); ++bit) {
    std::string bytes = whole;
    bytes[bit / 8] ^= 1 << bit % 8;
    EXPECT_THAT(error(bytes), HasSubstr("model.safetensors")) << bit;
  }
  EXPECT_THAT(error(whole.substr(0, whole.size() - 1) + "x"),
              HasSubstr("its checksum does not match"));
  EXPECT_THAT(error(whole + "x"),
              HasSubstr("1 of its bytes belong to no tensor"));
  EXPECT_EQ(error(whole), "");
}

TEST_F(ModelFileTest, RefusesWeightsThatAreNotFiniteAndAnOversizedFile) {
  ASSERT_EQ(WriteModelFile(path_, {"", {{"b", weights_.at("b").log()}}}),
            absl::OkStatus());
  EXPECT_THAT(ReadError(), HasSubstr(": b is not finite"));
  std::filesystem::resize_file(path_, kMaxModelBytes + 1);
  EXPECT_THAT(ReadError(), HasSubstr("the limit is 536870912"));
}

TEST_F(ModelFileTest, RefusesSizesThatAreNoCounts) {
  for (const std::string size : {"1.5", "1e98", "-1", "18446744073709551615"}) {
    std::string header =
        R"({"a":{"dtype":"F32","data_offsets":[0,4],"shape":[)" + size + "]}}";
    header.resize(100, ' ');
    ASSERT_EQ(WriteFileAtomically(
                  path_, std::string("d\0\0\0\0\0\0\0", 8) + header + "1234"),
              absl::OkStatus());
    EXPECT_THAT(ReadError(), HasSubstr("no whole number")) << size;
  }
}

TEST_F(ModelFileTest, RefusesOtherVersionsAndOtherFiles) {
  ASSERT_EQ(WriteSafetensors(path_, {{{"ardnp_format_version", "2"}}, {}}),
            absl::OkStatus());
  EXPECT_THAT(ReadError(), HasSubstr("has format version 2"));
  ASSERT_EQ(WriteSafetensors(path_, {{}, weights_}), absl::OkStatus());
  EXPECT_THAT(ReadError(), HasSubstr("is not an ardnp model file"));
}

TEST_F(ModelFileTest, LoadsAllWeightsOrNone) {
  const at::Tensor a = weights_.at("a").mul(0);
  EXPECT_EQ(LoadWeights(weights_, {{"a", a}, {"b", a}}).message(),
            "b has the shape [2], and the model needs [3, 2]");
  EXPECT_EQ(LoadWeights(weights_, {{"a", a}}).message(),
            "the model has no parameter b");
  EXPECT_EQ(LoadWeights({}, {{"a", a}}).message(), "the weights lack a");
  EXPECT_FALSE(a.any().item<bool>());
}

TEST(FileLock, AdmitsOneHolderAtATimeAndLeavesNoFile) {
  const std::filesystem::path path = testing::TempDir() + "lock";
  {
    const auto held = FileLock::Try(path, "it").value();
    EXPECT_EQ(FileLock::Try(path, "it").status().message(),
              "another run is writing it");
  }
  std::atomic<int> holders = 0;
  const auto contend = [&] {
    for (int turn = 0; turn < 10; ++turn) {
      const auto held = FileLock::Wait(path, "it").value();
      EXPECT_EQ(++holders, 1);
      absl::SleepFor(absl::Milliseconds(1));
      --holders;
    }
  };
  std::vector<std::jthread> threads(3);
  for (std::jthread& thread : threads) thread = std::jthread(contend);
  threads.clear();
  EXPECT_FALSE(exists(path));
}

TEST(File, NamesThePathAndTheCause) {
  EXPECT_EQ(ReadFile("absent", 1).status().message(),
            "cannot read absent: No such file or directory");
  const std::string path = testing::TempDir() + "three_bytes";
  ASSERT_EQ(WriteFileAtomically(path, "abc"), absl::OkStatus());
  EXPECT_THAT(ReadFile(path, 2).status().message(),
              HasSubstr("it has 3 bytes, and the limit is 2"));
  EXPECT_THAT(WriteFileAtomically(path + "/inside", "").message(),
              HasSubstr("three_bytes/inside: Not a directory"));
}

}  // namespace
}  // namespace np
