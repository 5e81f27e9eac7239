#ifndef NP_EVAL_SCORE_STORE_H_
#define NP_EVAL_SCORE_STORE_H_

#include <filesystem>

#include "absl/status/statusor.h"
#include "np/eval/study.h"

namespace np {

// A study's scores until its report is written. They let a stopped run go on,
// and shards meet.
class ScoreStore {
 public:
  ScoreStore(const std::filesystem::path& output_dir, const Config& config);

  // Scores the row, unless this program has done so with the same weights and
  // tasks.
  absl::StatusOr<Result> ScoreOnce(const Study::Row& row,
                                   const TestSet& test_set) const;

  bool HasAll(const Study& study) const;
  void Clear() const { std::filesystem::remove_all(folder_); }

 private:
  std::filesystem::path PathOf(const Study::Row& row) const;

  std::filesystem::path folder_;
};

}  // namespace np

#endif  // NP_EVAL_SCORE_STORE_H_
