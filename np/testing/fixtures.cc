#include "np/testing/fixtures.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "google/protobuf/text_format.h"
#include "np/core/logging.h"
#include "np/core/options.h"

namespace np {

void ParseInto(std::string_view text, google::protobuf::Message& message) {
  CHECK(google::protobuf::TextFormat::ParseFromString(text, &message)) << text;
  Resolve(message);
}

std::unique_ptr<Model> MakeModel(std::string_view text, const Shape& shape,
                                 uint64_t seed) {
  return ModelRegistry::Create(Parse<ModelConfig>(text), shape, Random(seed))
      .value();
}

std::unique_ptr<Deployment> MakeDeployment(std::string_view text) {
  return DeploymentRegistry::Create(Parse<DeploymentConfig>(text)).value();
}

std::unique_ptr<Objective> DefaultObjective(const Model& model) {
  ObjectiveConfig config;
  SelectPlugin(model.default_objective(), config);
  return ObjectiveRegistry::Create(config).value();
}

TaskData RandomTask(const Shape& shape, int64_t context_size,
                    int64_t target_size, Random random, double extent) {
  const auto draw = [&](int64_t size, int channels) {
    PointList points;
    for (int64_t n = 0; n < size; ++n) {
      for (int dim = 0; dim < shape.input_dims; ++dim) {
        points.x.push_back(random.Uniform(-extent, extent));
      }
      points.channel.push_back(random.Integer(0, channels - 1));
      points.y.push_back(random.Uniform(-1, 1));
    }
    return points;
  };
  return {draw(context_size, shape.channels()),
          draw(target_size, shape.outputs)};
}

Task RandomBatch(const Shape& shape, const std::vector<int64_t>& context_sizes,
                 int64_t target_size, uint64_t seed, double extent) {
  std::vector<TaskData> tasks;
  tasks.reserve(context_sizes.size());
  for (const int64_t size : context_sizes) {
    tasks.push_back(RandomTask(shape, size, target_size,
                               Random(seed).Fork(tasks.size()), extent));
  }
  return Batch(tasks, shape.input_dims);
}

std::vector<Random> MakeStreams(int64_t count, uint64_t seed) {
  const Random random = Random(seed).Fork("streams");
  return ForkEach({&random, 1}, 0, count);
}

double Discrepancy(const at::Tensor& actual, const at::Tensor& expected) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (actual.sizes() != expected.sizes()) return kInfinity;
  if (actual.numel() == 0) return 0;
  const double difference = actual.sub(expected).abs().max().item<double>();
  if (!std::isfinite(difference)) return kInfinity;
  return difference / std::max(1.0, expected.abs().max().item<double>());
}

}  // namespace np
