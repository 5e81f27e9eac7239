#include "np/train/progress.h"

#include <unistd.h>

#include <indicators/progress_bar.hpp>
#include <iostream>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"

namespace np {
namespace {

constexpr absl::Duration kBarInterval = absl::Milliseconds(100);
constexpr absl::Duration kLineInterval = absl::Seconds(20);

std::string InSeconds(absl::Duration duration) {
  return absl::FormatDuration(absl::Ceil(duration, absl::Seconds(1)));
}

}  // namespace

Progress::Progress(std::string label, int64_t total, int64_t done_before)
    : label_(std::move(label)),
      total_(total),
      done_before_(done_before),
      start_(absl::Now()),
      last_shown_(start_) {
  // A terminal has room for one bar.
  if (!isatty(STDERR_FILENO) || gettid() != getpid()) return;
  namespace option = indicators::option;
  bar_ = std::make_unique<indicators::ProgressBar>(
      option::BarWidth{16}, option::PrefixText{label_ + " "},
      option::MaxProgress{static_cast<size_t>(total)},
      option::Stream{std::cerr});
}

Progress::~Progress() {
  if (bar_ && !bar_->is_completed()) bar_->mark_as_completed();
}

void Progress::Update(int64_t done) {
  const absl::Time now = absl::Now();
  if (done < total_ &&
      now - last_shown_ < (bar_ ? kBarInterval : kLineInterval)) {
    return;
  }
  last_shown_ = now;
  const absl::Duration elapsed = now - start_;
  const std::string text = absl::StrCat(
      done < total_ ? absl::StrCat(100 * done / total_, "%, ",
                                   InSeconds(elapsed / (done - done_before_) *
                                             (total_ - done)),
                                   " left")
                    : absl::StrCat("done in ", InSeconds(elapsed)),
      note_.empty() ? "" : ", ", note_);
  if (bar_) {
    bar_->set_option(indicators::option::PostfixText{text});
    bar_->set_progress(done);
  } else {
    std::cerr << absl::StrCat(label_, ": ", text, "\n");
  }
}

}  // namespace np
