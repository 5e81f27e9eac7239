#ifndef NP_CORE_STOP_SIGNALS_H_
#define NP_CORE_STOP_SIGNALS_H_

#include <exception>

namespace np {

// While any of these lasts, Ctrl-C and SIGTERM are only noted, so that work can
// be saved. One that nobody has seen takes its usual course when the last ends.
class StopSignals {
 public:
  StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  // Whether one has come. A caller that is told so must stop.
  static bool Came();

  // Lets a signal take its usual course although it has been seen.
  static void PassOn();
};

// CatchErrors turns it into the status Cancelled.
struct Stopped : std::exception {
  const char* what() const noexcept override { return "it was interrupted"; }
};

// For long loops that have nothing to save.
inline void ThrowIfStopped() {
  if (StopSignals::Came()) throw Stopped();
}

}  // namespace np

#endif  // NP_CORE_STOP_SIGNALS_H_
