// A table's rows as the numbers that a model reads.

#ifndef NP_DATA_TABLE_RECORDS_H_
#define NP_DATA_TABLE_RECORDS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "np/core/data_set.h"
#include "np/data/table/table.pb.h"
#include "np/io/keys.h"
#include "np/io/table.h"

namespace np {

// The outputs, and then the side channels.
std::vector<std::string> ChannelNames(const TableData& options);

// Those that every file must have. The channels are optional.
Wanted ColumnsOf(const TableData& options);

// From the options and their survey alone.
Shape ShapeOf(const TableData& options);

struct Records {
  // Needs only the survey's `time`, `level` and `gaps`. Rows without any
  // channel's value may lack inputs too, unless `all_located`. A channel whose
  // column is absent is missing throughout.
  static absl::StatusOr<Records> Parse(const Table& table,
                                       const TableData& options,
                                       bool all_located = false);

  // With the whole survey, turns covariates and sites into further inputs.
  void Encode(const TableData& options);

  // Both, for a table other than the surveyed one. Refuses values that are so
  // far from that one's that their unit must differ.
  static absl::StatusOr<Records> Read(const Table& table,
                                      const TableData& options,
                                      bool all_located = false);

  int64_t rows() const { return std::ssize(x.front()); }
  // Whether any of the first `channels` is measured.
  bool HasValue(int64_t row, int channels) const;
  // Appends one channel of a row, unless it is missing.
  void Add(int64_t row, int channel, PointList& points) const;
  void AddInput(int64_t row, PointList& points) const;

  Keys tasks;
  // Column by column. NaN is a missing value.
  std::vector<std::vector<double>> x;
  std::vector<std::vector<double>> y;
  // Until Encode(): each covariate's number or level, and the sites' hashes.
  std::vector<std::vector<double>> covariates;
  std::vector<uint64_t> sites;
};

// Empty, a word such as NA, or one of the options' `missing` numbers.
bool IsMissingCell(std::string_view cell, const TableData& options);

// Such as -999, which many files use for a missing value.
bool MayMarkMissing(double value);

// Refuses those of them that lie far from the survey's other values.
absl::Status CheckMarks(const Table& table, const TableData& options,
                        const Records& records);

}  // namespace np

#endif  // NP_DATA_TABLE_RECORDS_H_
