#ifndef NP_TRAIN_STOP_SIGNALS_H_
#define NP_TRAIN_STOP_SIGNALS_H_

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
};

}  // namespace np

#endif  // NP_TRAIN_STOP_SIGNALS_H_
