#include "np/core/stop_signals.h"

#include <array>
#include <atomic>
#include <csignal>
#include <mutex>

namespace np {
namespace {

constexpr std::array kSignals = {SIGINT, SIGTERM};

std::atomic<int> pending = 0;
std::atomic<bool> seen = false;

std::mutex mutex;
int holders = 0;
std::array<struct sigaction, kSignals.size()> usual;

}  // namespace

StopSignals::StopSignals() {
  const std::scoped_lock lock(mutex);
  if (holders++ > 0) return;
  struct sigaction note = {};
  note.sa_handler = [](int signal) { pending = signal; };
  note.sa_flags = SA_RESTART;
  for (size_t i = 0; i < kSignals.size(); ++i) {
    sigaction(kSignals[i], nullptr, &usual[i]);
    // A shell shields its background jobs from Ctrl-C in this way.
    if (usual[i].sa_handler != SIG_IGN) sigaction(kSignals[i], &note, nullptr);
  }
}

StopSignals::~StopSignals() {
  const std::scoped_lock lock(mutex);
  if (--holders > 0) return;
  for (size_t i = 0; i < kSignals.size(); ++i) {
    sigaction(kSignals[i], &usual[i], nullptr);
  }
  const int signal = pending.exchange(0);
  if (!seen.exchange(false) && signal != 0) std::raise(signal);
}

bool StopSignals::Came() {
  if (pending != 0) seen = true;
  return seen;
}

void StopSignals::PassOn() { seen = false; }

}  // namespace np
