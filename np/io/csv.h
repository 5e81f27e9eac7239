// Delimited UTF-8 text, as people and spreadsheets save it.

#ifndef NP_IO_CSV_H_
#define NP_IO_CSV_H_

#include <filesystem>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "np/io/table.h"

namespace np {

// The wanted names tell the header from title rows above it, and tell which of
// comma, semicolon, tab and pipe separates the cells. Drops empty rows and the
// spaces around cells.
absl::StatusOr<Table> ReadCsv(const std::filesystem::path& path,
                              const Wanted& wanted);

// As ReadCsv, for text that errors call `source`.
absl::StatusOr<Table> ParseCsv(std::string text, std::string_view source,
                               const Wanted& wanted);

// A cell that a spreadsheet would run as a formula gains a leading apostrophe.
absl::Status WriteCsv(const Table& table, char separator,
                      const std::filesystem::path& path);

}  // namespace np

#endif  // NP_IO_CSV_H_
