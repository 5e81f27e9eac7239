#include <netcdf.h>

#include <cmath>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "absl/status/status_macros.h"
#include "arrow/array/array_primitive.h"
#include "arrow/compute/cast.h"
#include "np/io/netcdf.h"
#include "np/io/netcdf_file.h"

namespace np {
namespace {

bool IsTime(const Column& column) {
  return column.values->type_id() == arrow::Type::TIMESTAMP;
}

// What is neither a number nor a time is written as its text.
nc_type TypeOf(const Column& column) {
  const arrow::Type::type type = column.values->type_id();
  const bool whole =
      arrow::is_integer(type) || type == arrow::Type::BOOL || IsTime(column);
  if (whole && column.values->null_count() == 0) {
    return type == arrow::Type::UINT64 ? NC_UINT64 : NC_INT64;
  }
  return whole || arrow::is_floating(type) ? NC_DOUBLE : NC_STRING;
}

arrow::Result<std::shared_ptr<arrow::Array>> Convert(const Column& column,
                                                     nc_type type) {
  const auto options = arrow::compute::CastOptions::Unsafe();
  std::shared_ptr<arrow::Array> values = column.values;
  if (IsTime(column)) {
    ARROW_ASSIGN_OR_RAISE(
        values,
        arrow::compute::Cast(*values, arrow::timestamp(arrow::TimeUnit::MICRO),
                             options));
    ARROW_ASSIGN_OR_RAISE(values, values->View(arrow::int64()));
  }
  return arrow::compute::Cast(
      *values, type == NC_DOUBLE ? arrow::float64() : arrow::int64(), options);
}

absl::Status Put(int file, int variable, const Table& table, size_t column) {
  if (const nc_type type = TypeOf(table.columns[column]); type != NC_STRING) {
    const auto converted = Convert(table.columns[column], type);
    ABSL_RETURN_IF_ERROR(table.Check(converted.status()));
    if (type != NC_DOUBLE) {
      return Netcdf(nc_put_var(file, variable,
                               (*converted)->data()->GetValues<int64_t>(1)));
    }
    std::vector<double> values;
    for (const auto value :
         static_cast<const arrow::DoubleArray&>(**converted)) {
      values.push_back(value.value_or(NAN));
    }
    return Netcdf(nc_put_var(file, variable, values.data()));
  }
  ABSL_ASSIGN_OR_RETURN(const Cells cells, table.Text(column));
  std::vector<std::string> texts(table.rows);
  std::vector<const char*> pointers(table.rows);
  for (int64_t row = 0; row < table.rows; ++row) {
    pointers[row] = (texts[row] = cells[row]).c_str();
  }
  return Netcdf(nc_put_var_string(file, variable, pointers.data()));
}

// Returns the dimensions of the rows, with the file ready for definitions.
absl::StatusOr<std::vector<int>> Start(const Table& table,
                                       const std::filesystem::path& path,
                                       NetcdfFile& file) {
  std::vector<int> dims;
  if (table.grid.empty()) {
    ABSL_RETURN_IF_ERROR(Netcdf(nc_create(path.c_str(), NC_NETCDF4, &file.id)));
    ABSL_RETURN_IF_ERROR(
        Netcdf(nc_def_dim(file.id, "row", table.rows, &dims.emplace_back())));
    return dims;
  }
  std::error_code error;
  if (copy_file(table.source, path,
                std::filesystem::copy_options::overwrite_existing, error)) {
    permissions(path, std::filesystem::perms::owner_write,
                std::filesystem::perm_options::add, error);
  }
  if (error) return absl::ErrnoToStatus(error.value(), "cannot copy the grid");
  ABSL_RETURN_IF_ERROR(Netcdf(nc_open(path.c_str(), NC_WRITE, &file.id)));
  ABSL_RETURN_IF_ERROR(Netcdf(nc_redef(file.id)));
  for (const std::string& name : table.grid) {
    ABSL_RETURN_IF_ERROR(
        Netcdf(nc_inq_dimid(file.id, name.c_str(), &dims.emplace_back())));
  }
  return dims;
}

}  // namespace

absl::Status WriteNetcdf(const Table& table,
                         const std::filesystem::path& path) {
  NetcdfFile file;
  // The library would take a relative path such as "http://..." for an address.
  ABSL_ASSIGN_OR_RETURN(const std::vector<int> dims,
                        Start(table, absolute(path).lexically_normal(), file));
  std::vector<std::pair<int, size_t>> added;
  for (size_t i = 0; i < table.columns.size(); ++i) {
    const char* name = table.columns[i].name.c_str();
    int id = 0;
    if (!table.grid.empty() && (nc_inq_varid(file.id, name, &id) == NC_NOERR ||
                                nc_inq_dimid(file.id, name, &id) == NC_NOERR)) {
      continue;
    }
    ABSL_RETURN_IF_ERROR(
        Netcdf(nc_def_var(file.id, name, TypeOf(table.columns[i]), dims.size(),
                          dims.data(), &id)))
        << "the column is " << Quoted(name);
    if (IsTime(table.columns[i])) {
      constexpr std::string_view kUnits = "microseconds since 1970-01-01";
      ABSL_RETURN_IF_ERROR(Netcdf(
          nc_put_att_text(file.id, id, "units", kUnits.size(), kUnits.data())));
    }
    added.emplace_back(id, i);
  }
  ABSL_RETURN_IF_ERROR(Netcdf(nc_enddef(file.id)));
  for (const auto [id, column] : added) {
    ABSL_RETURN_IF_ERROR(Put(file.id, id, table, column));
  }
  return file.Close();
}

}  // namespace np
