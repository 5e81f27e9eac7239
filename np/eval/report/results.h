// What an evaluation found, free of libtorch so that reports compile quickly.

#ifndef NP_EVAL_REPORT_RESULTS_H_
#define NP_EVAL_REPORT_RESULTS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace np {

struct TaskScore {
  int64_t context_size = 0;
  // The joint log-density of the task's targets, divided by their number.
  double log_likelihood = 0;
};

// Where one sweep stands.
struct Setting {
  bool operator==(const Setting&) const = default;

  // Such as "layers=3", or a variant's name.
  std::string text;
  // In a sweep over a number: its name and its value.
  std::string axis;
  double value = 0;
};

// Such as "ar_dnp/split/layers=3".
inline std::string JoinName(std::string name,
                            const std::vector<Setting>& settings) {
  for (const Setting& setting : settings) {
    name += (name.empty() ? "" : "/") + setting.text;
  }
  return name;
}

struct Curve {
  std::vector<double> x;
  std::vector<double> y;
};

// Of one output's predictions from the context alone, in its own unit.
struct Accuracy {
  std::string output;
  int64_t targets = 0;
  double rmse = 0;
  double crps = 0;
  // The share of targets inside their 95% interval.
  double coverage = 0;
  // The share below each quantile.
  Curve calibration;
};

// One model under one deployment.
struct Result {
  std::string name;
  // How the likelihood was computed, with the estimator and S if there is one.
  std::string method;
  int64_t parameters = 0;
  int64_t training_tasks = 0;
  double seconds = 0;
  // Each is a mean over the seeds.
  std::vector<TaskScore> scores;
  // The mean score of each seed's model.
  std::vector<double> by_seed;
  // The model's predictions for each task.
  double passes = 0;
  // The parts of the name.
  std::string series;
  std::vector<Setting> settings;
  // Results with the same number were scored on the same tasks.
  int64_t task_set = 0;
  // It is the true posterior of those tasks.
  bool truth = false;

  // Only a fit has these: the score on validation tasks, the objective there
  // against the training tasks so far, and each output's accuracy.
  std::optional<double> validation;
  Curve learning;
  std::vector<Accuracy> accuracy;
};

// One layer of a denoising chain.
struct ChainLayer {
  int level = 0;
  // On the picture's grid: the layer's prediction, given the noisier levels,
  // and its 95% interval.
  std::vector<double> mean;
  std::vector<double> lower;
  std::vector<double> upper;
  // The draw from that prediction that the later layers see.
  Curve sample;
};

// One denoising chain on one test task with a single input and output.
struct ChainPicture {
  std::string result_name;
  Curve context;
  Curve targets;
  std::vector<double> grid;
  // From the noisiest level down to level 0.
  std::vector<ChainLayer> layers;
};

// A task with its noisy levels.
struct TaskPicture {
  std::string result_name;
  Curve function;
  Curve context;
  // From the targets themselves on.
  std::vector<Curve> levels;
};

// Each level is the clean one times its gain, plus noise of its variance.
struct NoiseCurve {
  std::string result_name;
  std::vector<double> gains;
  std::vector<double> variances;
};

struct Evaluation {
  std::string title;
  // The resolved config, as a text proto.
  std::string config;
  std::vector<Result> results;
  // The result whose model a fit has kept.
  std::string kept;
  // Sentences to go under the tables.
  std::vector<std::string> notes;
  std::vector<ChainPicture> chains;
  std::vector<TaskPicture> tasks;
  std::vector<NoiseCurve> noise;
};

}  // namespace np

#endif  // NP_EVAL_REPORT_RESULTS_H_
