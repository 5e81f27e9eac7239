#ifndef NP_TRAIN_PROGRESS_H_
#define NP_TRAIN_PROGRESS_H_

#include <cstdint>
#include <memory>
#include <string>

#include "absl/time/time.h"

namespace indicators {
class ProgressBar;
}  // namespace indicators

namespace np {

// Shows on standard error how far a job is, and the time left: a bar on a
// terminal, and otherwise a plain line now and then.
class Progress {
 public:
  Progress(std::string label, int64_t total, int64_t done_before = 0);
  ~Progress();

  // Shown from the next update on.
  void Note(std::string note) { note_ = std::move(note); }

  void Update(int64_t done);

 private:
  std::string label_;
  std::string note_;
  int64_t total_;
  int64_t done_before_;
  absl::Time start_;
  absl::Time last_shown_;
  std::unique_ptr<indicators::ProgressBar> bar_;
};

}  // namespace np

#endif  // NP_TRAIN_PROGRESS_H_
