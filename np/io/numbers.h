// Converts columns of text to numbers.

#ifndef NP_IO_NUMBERS_H_
#define NP_IO_NUMBERS_H_

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "np/io/table.h"

namespace np {

// Takes either a point or a comma as the decimal mark.
std::optional<double> ParseFinite(std::string_view cell);

// The values of each of `columns`: finite, or NaN where missing. True is 1 and
// false is 0. The columns share one decimal mark. It is the comma only if some
// cell, such as 0,5, proves it: 1,234 alone could be a thousand times larger,
// and is an error.
absl::StatusOr<std::vector<std::vector<double>>> ParseNumbers(
    const Table& table, absl::Span<const size_t> columns);

}  // namespace np

#endif  // NP_IO_NUMBERS_H_
