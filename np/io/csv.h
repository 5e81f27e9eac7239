// Reads delimited UTF-8 text as people and spreadsheets save it.

#ifndef NP_IO_CSV_H_
#define NP_IO_CSV_H_

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "np/io/table.h"

namespace np {

// About five million rows of four columns.
inline constexpr size_t kMaxCsvBytes = size_t{256} << 20;

// Reads every column of a file that has at least `columns`. Their names tell
// the header from title rows above it, and tell which of comma, semicolon, tab
// and pipe separates the cells. Drops empty rows and the spaces around cells.
absl::StatusOr<Table> ReadCsv(const std::filesystem::path& path,
                              absl::Span<const std::string_view> columns);

// As ReadCsv, for text that errors call `source`.
absl::StatusOr<Table> ParseCsv(std::string text, std::string_view source,
                               absl::Span<const std::string_view> columns);

}  // namespace np

#endif  // NP_IO_CSV_H_
