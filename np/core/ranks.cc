#include "np/core/ranks.h"

#include <mpi.h>

#include <cstdint>
#include <cstdlib>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "np/core/random.h"

namespace np {
namespace {

Ranks ranks;

bool Alone() { return ranks.count == 1; }

// A batch script has Slurm's other counts too, but only srun sets this one.
int Launched() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    const char* text = std::getenv(name);
    if (int count = 0; text != nullptr && absl::SimpleAtoi(text, &count)) {
      return count;
    }
  }
  return 1;
}

// MPI's own handler ends the run at any error.
void Reduce(void* values, size_t count, MPI_Datatype type, MPI_Op operation) {
  if (Alone()) return;
  MPI_Allreduce(MPI_IN_PLACE, values, count, type, operation, MPI_COMM_WORLD);
}

}  // namespace

const Ranks& ThisRun() { return ranks; }

absl::Status JoinRanks() {
  const int launched = Launched();
  if (launched <= 1) return absl::OkStatus();
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &ranks.own);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks.count);
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL,
                      &machine);
  MPI_Comm_rank(machine, &ranks.local);
  MPI_Comm_size(machine, &ranks.local_count);
  MPI_Comm_free(&machine);
  if (ranks.count == launched) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat(launched, " processes were started, but MPI finds ",
                   ranks.count, ". Give srun --mpi=pmix"));
}

void LeaveRanks(bool failed) {
  if (Alone()) return;
  failed ? MPI_Abort(MPI_COMM_WORLD, 1) : MPI_Finalize();
}

void SumOverRanks(std::span<float> values) {
  Reduce(values.data(), values.size(), MPI_FLOAT, MPI_SUM);
}

void SumOverRanks(std::span<double> values) {
  Reduce(values.data(), values.size(), MPI_DOUBLE, MPI_SUM);
}

bool OnAnyRank(bool condition) {
  Reduce(&condition, 1, MPI_CXX_BOOL, MPI_LOR);
  return condition;
}

void CopyFromLeader(std::span<std::byte> bytes) {
  if (Alone()) return;
  MPI_Bcast(bytes.data(), bytes.size(), MPI_BYTE, 0, MPI_COMM_WORLD);
}

absl::Status CheckSameOnAllRanks(std::string_view text, std::string_view what) {
  uint64_t leaders = Fingerprint(text);
  CopyFromLeader(std::as_writable_bytes(std::span(&leaders, 1)));
  if (!OnAnyRank(leaders != Fingerprint(text))) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("the ranks differ in ", what,
                   ". All must run one command on one file system"));
}

}  // namespace np
