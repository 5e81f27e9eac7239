// Converts columns of dates and times to days since 1970, in UTC.

#ifndef NP_IO_TIMES_H_
#define NP_IO_TIMES_H_

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "np/io/table.h"

namespace np {

// Such as 13:30, 1:30:05.5 PM or 13:30+01:00, in days.
std::optional<double> ParseClock(std::string_view text);

// Whether the first value is a date or a time of day. Numbers such as 20200131
// are dates only if all of them are.
bool HoldsTimes(const Cells& cells);

// NaN where missing. The whole column has one spelling of its dates. If two fit
// and disagree, as for 01/02/2020 alone, the error is a FailedPrecondition.
absl::StatusOr<std::vector<double>> ParseTimes(const Table& table,
                                               size_t column);

// As ISO 8601, without the time if it is midnight.
std::string FormatDays(double days);

}  // namespace np

#endif  // NP_IO_TIMES_H_
