#include "np/io/table_file.h"

#include <string>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "np/core/file.h"
#include "np/io/csv.h"
#include "np/io/netcdf.h"
#include "np/io/parquet.h"

namespace np {
namespace {

enum class Format { kCommas, kTabs, kParquet, kNetcdf };

Format FormatOf(const std::filesystem::path& path) {
  const std::string end = absl::AsciiStrToLower(path.extension().string());
  if (end == ".parquet" || end == ".pq") return Format::kParquet;
  if (end == ".nc" || end == ".nc4" || end == ".cdf") return Format::kNetcdf;
  return end == ".tsv" ? Format::kTabs : Format::kCommas;
}

}  // namespace

bool IsTextFile(const std::filesystem::path& path) {
  return FormatOf(path) == Format::kCommas || FormatOf(path) == Format::kTabs;
}

absl::StatusOr<Table> ReadTable(const std::filesystem::path& path,
                                const Wanted& wanted) {
  if (const auto* lent = LentTable::Find(path.native())) {
    ABSL_ASSIGN_OR_RETURN(Table table, (*lent)(wanted));
    table.source = path.string();
    ABSL_RETURN_IF_ERROR(table.Require(wanted));
    ABSL_RETURN_IF_ERROR(
        table.CheckSize(table.rows, std::ssize(wanted.required)));
    return table;
  }
  if (IsTextFile(path)) return ReadCsv(path, wanted);
  return FormatOf(path) == Format::kParquet ? ReadParquet(path, wanted)
                                            : ReadNetcdf(path, wanted);
}

absl::Status WriteTable(const Table& table, const std::filesystem::path& path) {
  const Format format = FormatOf(path);
  if (absl::StartsWithIgnoreCase(path.extension().string(), ".xls")) {
    return absl::InvalidArgumentError(
        path.string() + ": cannot write a workbook; name a .csv file");
  }
  return MakeFileAtomically(
      path, [&](const std::filesystem::path& file) -> absl::Status {
        ABSL_RETURN_IF_ERROR(
            format == Format::kParquet ? WriteParquet(table, file)
            : format == Format::kNetcdf
                ? WriteNetcdf(table, file)
                : WriteCsv(table, format == Format::kTabs ? '\t' : ',', file))
                .SetPrepend()
            << path.string() << ": ";
        return absl::OkStatus();
      });
}

}  // namespace np
