// Which rows train, validate and test, and windows of them.

#ifndef NP_DATA_TABLE_SPLIT_H_
#define NP_DATA_TABLE_SPLIT_H_

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "np/core/random.h"
#include "np/data/table/records.h"

namespace np {

enum Part : uint8_t { kTraining, kValidation, kTest, kPartCount };

absl::StatusOr<std::vector<Part>> AssignParts(const Table& table,
                                              const TableData& options,
                                              const Records& records);

// Rows of one task that lie near each other.
struct Window {
  std::span<const int32_t> rows;
  // Only these of them, its own, may be targets.
  int64_t first = 0;
  int64_t end = 0;
};

// The rows that have a value, in an order where neighbours lie near each other.
class Windows {
 public:
  Windows(const Records& records, const std::vector<Part>& parts,
          const TableData& options);

  // How many rows of a part have an output, and the most that a task has.
  int64_t Count(Part part) const { return std::ssize(scored_[part]); }
  int64_t Longest(Part part) const;

  // At most `length` rows, around a random one of the part that has an output.
  // Earlier parts of its task may be context, and later ones never appear.
  Window Draw(Part part, int64_t length, Random random) const;

  // Windows whose own rows do not overlap, and have an output. A part of few
  // tasks is cut finer, so that scores have an interval.
  std::vector<Window> Pieces(Part part, int64_t length) const;

 private:
  // Positions in `rows_`: where a task starts, and its rows in one part.
  struct Run {
    int64_t task = 0;
    int64_t first = 0;
    int64_t end = 0;
  };

  Window Around(const Run& run, int64_t first, int64_t end,
                int64_t length) const;

  std::vector<int32_t> rows_;
  std::array<std::vector<Run>, kPartCount> runs_;
  // The positions of the rows that have an output.
  std::array<std::vector<int32_t>, kPartCount> scored_;
};

}  // namespace np

#endif  // NP_DATA_TABLE_SPLIT_H_
