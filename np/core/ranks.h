// The processes of one run under mpirun or srun. All ranks must call the
// functions that communicate in the same order, and from the main thread. In a
// process that has not joined, they are those of a run with one rank.

#ifndef NP_CORE_RANKS_H_
#define NP_CORE_RANKS_H_

#include <cstddef>
#include <span>
#include <string_view>

#include "absl/status/status.h"

namespace np {

struct Ranks {
  int own = 0;
  int count = 1;
  // Among those on this machine.
  int local = 0;
  int local_count = 1;
};

const Ranks& ThisRun();

// The leader alone writes files and messages.
inline bool Leads() { return ThisRun().own == 0; }

// Starts MPI, but only if a launcher has started this process among several.
absl::Status JoinRanks();
// After a failure, this ends every rank with the status 1.
void LeaveRanks(bool failed);

void SumOverRanks(std::span<float> values);
void SumOverRanks(std::span<double> values);
bool OnAnyRank(bool condition);
inline void WaitForAllRanks() { OnAnyRank(false); }
void CopyFromLeader(std::span<std::byte> bytes);

// Fails on all ranks unless all have the same text, which `what` names.
absl::Status CheckSameOnAllRanks(std::string_view text, std::string_view what);

}  // namespace np

#endif  // NP_CORE_RANKS_H_
