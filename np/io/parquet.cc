#include "np/io/parquet.h"

#include <memory>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "arrow/array/array_base.h"
#include "arrow/array/concatenate.h"
#include "arrow/array/util.h"
#include "arrow/chunked_array.h"
#include "arrow/io/file.h"
#include "arrow/table.h"
#include "parquet/arrow/reader.h"
#include "parquet/arrow/writer.h"

namespace np {
namespace {

arrow::Status Write(const Table& table, const std::filesystem::path& path) {
  arrow::FieldVector fields;
  arrow::ArrayVector arrays;
  for (const auto& [name, values] : table.columns) {
    fields.push_back(arrow::field(name, values->type()));
    arrays.push_back(values);
  }
  ARROW_ASSIGN_OR_RAISE(const auto file,
                        arrow::io::FileOutputStream::Open(path));
  ARROW_RETURN_NOT_OK(parquet::arrow::WriteTable(
      *arrow::Table::Make(arrow::schema(fields, table.metadata), arrays),
      arrow::default_memory_pool(), file, parquet::DEFAULT_MAX_ROW_GROUP_LENGTH,
      parquet::default_writer_properties(),
      parquet::ArrowWriterProperties::Builder().store_schema()->build()));
  return file->Close();
}

}  // namespace

absl::StatusOr<Table> ReadParquet(const std::filesystem::path& path,
                                  const Wanted& wanted) {
  Table table = {.source = path.string()};
  parquet::arrow::FileReaderBuilder builder;
  ABSL_RETURN_IF_ERROR(table.Check(builder.OpenFile(path)));
  std::unique_ptr<parquet::arrow::FileReader> reader;
  ABSL_RETURN_IF_ERROR(table.Check(builder.Build(&reader)));
  std::shared_ptr<arrow::Schema> schema;
  ABSL_RETURN_IF_ERROR(table.Check(reader->GetSchema(&schema)));
  for (const auto& field : schema->fields()) {
    table.columns.push_back({field->name()});
  }
  ABSL_RETURN_IF_ERROR(table.Require(wanted));
  table.metadata = schema->metadata();
  table.rows = reader->parquet_reader()->metadata()->num_rows();

  std::vector<Column> kept;
  for (int i = 0; i < schema->num_fields(); ++i) {
    if (!wanted.Keeps(table.columns[i].name)) continue;
    ABSL_RETURN_IF_ERROR(table.CheckSize(table.rows, std::ssize(kept) + 1));
    std::shared_ptr<arrow::ChunkedArray> chunks;
    ABSL_RETURN_IF_ERROR(table.Check(reader->ReadColumn(i, &chunks)));
    const auto values = chunks->num_chunks() == 0
                            ? arrow::MakeEmptyArray(chunks->type())
                            : arrow::Concatenate(chunks->chunks());
    ABSL_RETURN_IF_ERROR(table.Check(values.status()));
    ABSL_RETURN_IF_ERROR(table.Check((*values)->ValidateFull()));
    if ((*values)->length() != table.rows) {
      return table.Error("its columns have different lengths");
    }
    kept.push_back({table.columns[i].name, *values});
  }
  table.columns = std::move(kept);
  return table;
}

absl::Status WriteParquet(const Table& table,
                          const std::filesystem::path& path) {
  const arrow::Status status = Write(table, path);
  return status.ok() ? absl::OkStatus() : absl::UnknownError(status.message());
}

}  // namespace np
