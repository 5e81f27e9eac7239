#ifndef NP_TRAIN_TRAINER_H_
#define NP_TRAIN_TRAINER_H_

#include <ATen/core/Tensor.h>

#include <cstdint>

#include "absl/status/statusor.h"
#include "np/core/data_set.h"
#include "np/core/model.h"
#include "np/core/objective.h"
#include "np/core/random.h"
#include "np/train/adam.h"
#include "np/train/recipe.pb.h"

namespace np {

// Of the whole schedule, and of the part of it that is run.
int64_t Steps(const Training& training);
int64_t LastStep(const Training& training);

double LearningRate(const Training& training, int64_t step);

// Takes optimisation steps on a model. Every task is keyed by its index, and
// each rank and thread takes whole tasks through both passes, so a run repeats
// exactly at the same numbers of them.
class Trainer {
 public:
  // All four must outlive the trainer.
  Trainer(const Recipe& recipe, const DataSet& data, const Objective& objective,
          Model& model);

  // Returns the batch's objective for each target. If that or its gradient is
  // not finite, fails and leaves the weights as they were.
  absl::StatusOr<double> Step(int64_t step);

  // The objective for each target, over the validation tasks.
  double Validate() const;

  NamedTensors OptimiserState() const { return adam_.State(); }

 private:
  // The objective for each target, summed over the tasks [first, end).
  at::Tensor Value(const DataSet& data, const Random& stream, int64_t first,
                   int64_t end) const;

  const Recipe& recipe_;
  const DataSet& data_;
  const Objective& objective_;
  const Model& model_;
  at::Device device_;
  Adam adam_;
};

}  // namespace np

#endif  // NP_TRAIN_TRAINER_H_
