// What an evaluation found, free of libtorch so that reports compile quickly.

#ifndef NP_EVAL_REPORT_RESULTS_H_
#define NP_EVAL_REPORT_RESULTS_H_

#include <cstdint>
#include <string>
#include <vector>

namespace np {

struct TaskScore {
  int64_t context_size = 0;
  // The joint log-density of the task's targets, divided by their number.
  double log_likelihood = 0;
};

// One model under one deployment.
struct Result {
  std::string name;
  // How the likelihood was computed, with the estimator and S if there is one.
  std::string method;
  int64_t parameters = 0;
  int64_t training_tasks = 0;
  double seconds = 0;
  std::vector<TaskScore> scores;
};

struct Curve {
  std::vector<double> x;
  std::vector<double> y;
};

// One layer of a denoising chain.
struct ChainLayer {
  int level = 0;
  // On the picture's grid: the layer's prediction, given the noisier levels,
  // and its 95% interval.
  std::vector<double> mean;
  std::vector<double> lower;
  std::vector<double> upper;
  // At the targets: the draw from that prediction that the later layers see.
  std::vector<double> sample;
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

struct Evaluation {
  std::string title;
  // The resolved config, as a text proto.
  std::string config;
  std::vector<Result> results;
  std::vector<ChainPicture> chains;
};

}  // namespace np

#endif  // NP_EVAL_REPORT_RESULTS_H_
