#include "np/data/supplied.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

#include "np/core/random.h"
#include "np/data/supplied.pb.h"

namespace np {
namespace {

// Validation needs the same tasks each time, so the first so many are kept.
constexpr int kValidationTasks = 512;

// With too few points for both parts, they shrink in proportion.
TaskData CutAtRandom(const PointList& all, const Shape& shape,
                     int64_t context_size, int64_t target_size, Random random) {
  std::vector<int32_t> order;
  for (int32_t i = 0; i < all.size(); ++i) {
    if (!std::isnan(all.y[i])) order.push_back(i);
  }
  Shuffle(order, random);
  const int64_t wanted = context_size + target_size;
  const int64_t count = std::min(std::ssize(order), wanted * shape.outputs);
  const int64_t context = count * context_size / wanted;
  TaskData task;
  for (int64_t n = 0; n < count; ++n) {
    PointList& part = n < context ? task.context : task.targets;
    const auto x = all.x.begin() + order[n] * shape.input_dims;
    part.x.insert(part.x.end(), x, x + shape.input_dims);
    part.channel.push_back(all.channel[order[n]]);
    part.y.push_back(all.y[order[n]]);
  }
  return task;
}

class SuppliedTasks : public DataSet {
 public:
  using Pick = std::function<TaskData(Random)>;

  SuppliedTasks(Shape shape, Pick pick,
                std::unique_ptr<DataSet> validation = nullptr)
      : shape_(std::move(shape)),
        pick_(std::move(pick)),
        validation_(std::move(validation)) {}

  Shape shape() const override { return shape_; }

  TaskData Draw(int64_t context_size, int64_t target_size,
                Random random) const override {
    TaskData task = pick_(random.Fork("pick"));
    if (task.targets.size() > 0) return task;
    return CutAtRandom(task.context, shape_, context_size, target_size,
                       random.Fork("cut"));
  }

  const DataSet& validation() const override {
    return validation_ ? *validation_ : DataSet::validation();
  }

 private:
  Shape shape_;
  Pick pick_;
  std::unique_ptr<DataSet> validation_;
};

// Without a source it still has a shape, which a stored model needs.
DataRegistry::Created CreateSupplied(const Supplied& options) {
  const Shape shape = {.input_dims = options.input_dims(),
                       .outputs = options.outputs(),
                       .side_channels = options.side_channels()};
  const TaskSource* source = Lent<TaskSource>::Find(kSuppliedTasks);
  if (source == nullptr) {
    return std::make_unique<SuppliedTasks>(shape, [](Random) -> TaskData {
      throw std::invalid_argument(
          "[np.supplied] gets its tasks from Python's `train` or `fit`, and "
          "has none here");
    });
  }
  std::vector<TaskData> kept(kValidationTasks);
  std::ranges::generate(kept, *source);
  return std::make_unique<SuppliedTasks>(
      shape, [next = *source](Random) { return next(); },
      std::make_unique<SuppliedTasks>(
          shape, [kept = std::move(kept)](Random random) {
            return kept[random.Integer(0, kValidationTasks - 1)];
          }));
}

NP_REGISTER(DataRegistry, supplied, CreateSupplied);

}  // namespace
}  // namespace np
