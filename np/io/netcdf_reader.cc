#include <netcdf.h>
#include <netcdf_mem.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "arrow/array/builder_binary.h"
#include "arrow/array/builder_primitive.h"
#include "np/core/file.h"
#include "np/io/cf_time.h"
#include "np/io/netcdf.h"
#include "np/io/netcdf_file.h"

namespace np {
namespace {

using Array = absl::StatusOr<std::shared_ptr<arrow::Array>>;

struct Variable {
  std::string name;
  // Or kNone, for a dimension without a variable.
  int id = 0;
  nc_type type = NC_NAT;
  // Without the last one of characters, which spells out a string.
  std::vector<int> dims;
  size_t characters = 1;
};

constexpr int kNone = -2;

// NetCDF's fill value for a type, which marks what was never written.
double DefaultFill(nc_type type) {
  switch (type) {
    case NC_SHORT:
      return NC_FILL_SHORT;
    case NC_USHORT:
      return NC_FILL_USHORT;
    case NC_INT:
      return NC_FILL_INT;
    case NC_UINT:
      return NC_FILL_UINT;
    case NC_INT64:
      return static_cast<double>(NC_FILL_INT64);
    case NC_FLOAT:
    case NC_DOUBLE:
      return NC_FILL_DOUBLE;
    default:
      return NAN;
  }
}

class Reader {
 public:
  explicit Reader(int file) : file_(file) {}

  size_t Length(int dim) const {
    size_t length = 0;
    nc_inq_dimlen(file_, dim, &length);
    return length;
  }

  std::string DimName(int dim) const {
    char name[NC_MAX_NAME + 1] = "";
    nc_inq_dimname(file_, dim, name);
    return name;
  }

  // It saturates past the limit on rows.
  int64_t Count(const std::vector<int>& dims) const {
    double count = 1;
    for (const int dim : dims) count *= Length(dim);
    return std::min<double>(count, kMaxRows + 1);
  }

  absl::StatusOr<std::vector<Variable>> Variables() const {
    int dims = 0;
    int count = 0;
    ABSL_RETURN_IF_ERROR(
        Netcdf(nc_inq(file_, &dims, &count, nullptr, nullptr)));
    std::vector<Variable> all;
    std::vector<int> dim_ids(dims);
    nc_inq_dimids(file_, nullptr, dim_ids.data(), /*include_parents=*/0);
    for (const int dim : dim_ids) {
      int unused = 0;
      if (nc_inq_varid(file_, DimName(dim).c_str(), &unused) == NC_NOERR) {
        continue;
      }
      all.push_back({DimName(dim), kNone, NC_INT, {dim}});
    }
    for (int id = 0; id < count; ++id) {
      char name[NC_MAX_NAME + 1] = "";
      Variable variable = {.id = id};
      ABSL_RETURN_IF_ERROR(Netcdf(nc_inq_var(file_, id, name, &variable.type,
                                             &dims, nullptr, nullptr)));
      variable.name = name;
      variable.dims.resize(dims);
      nc_inq_vardimid(file_, id, variable.dims.data());
      if (variable.type == NC_CHAR && dims > 0) {
        variable.characters = Length(variable.dims.back());
        variable.dims.pop_back();
      }
      if (variable.type <= NC_STRING) all.push_back(std::move(variable));
    }
    return all;
  }

  // The variable's value at each cell of the grid, which has its dimensions.
  Array Read(const Variable& variable, const std::vector<int>& grid) const {
    if (variable.type == NC_CHAR || variable.type == NC_STRING) {
      ABSL_ASSIGN_OR_RETURN(const auto strings, Strings(variable));
      return Spread(variable, grid, arrow::StringBuilder(),
                    [&](auto& to, size_t i) { return to.Append(strings[i]); });
    }
    ABSL_ASSIGN_OR_RETURN(const std::vector<double> values, Numbers(variable));
    const auto as = [&](auto&& builder, auto convert) {
      return Spread(variable, grid, builder, [&](auto& to, size_t i) {
        return std::isnan(values[i]) ? to.AppendNull() : to.Append(convert(i));
      });
    };
    if (const std::string units = Text(variable, "units");
        absl::StrContainsIgnoreCase(units, " since ")) {
      ABSL_ASSIGN_OR_RETURN(const CfTime time,
                            CfTime::Parse(units, Text(variable, "calendar")));
      for (const double value : values) {
        if (!time.IsTooFar(value)) continue;
        return absl::InvalidArgumentError(
            absl::StrCat("the time ", value, " in ", Quoted(units),
                         " is past the limit of a million years from 1970"));
      }
      const auto days = [&](size_t i) { return time.Days(values[i]); };
      if (!time.real_dates) return as(arrow::DoubleBuilder(), days);
      return as(
          arrow::TimestampBuilder(arrow::timestamp(arrow::TimeUnit::MILLI),
                                  arrow::default_memory_pool()),
          [&](size_t i) { return std::llround(days(i) * 86'400'000); });
    }
    const bool packed = !Attribute(variable, "scale_factor").empty() ||
                        !Attribute(variable, "add_offset").empty();
    const auto own = [&](size_t i) { return values[i]; };
    if (packed || variable.type == NC_DOUBLE) {
      return as(arrow::DoubleBuilder(), own);
    }
    if (variable.type == NC_FLOAT) return as(arrow::FloatBuilder(), own);
    if (variable.type < NC_INT64) return as(arrow::Int64Builder(), own);
    // A double would round a long id.
    std::vector<uint64_t> bits(values.size());
    ABSL_RETURN_IF_ERROR(Netcdf(nc_get_var(file_, variable.id, bits.data())));
    const auto exact = [&](size_t i) { return bits[i]; };
    return variable.type == NC_INT64 ? as(arrow::Int64Builder(), exact)
                                     : as(arrow::UInt64Builder(), exact);
  }

 private:
  std::vector<double> Attribute(const Variable& variable,
                                const char* name) const {
    size_t length = 0;
    if (nc_inq_attlen(file_, variable.id, name, &length) != NC_NOERR) return {};
    std::vector<double> values(length);
    if (nc_get_att_double(file_, variable.id, name, values.data()) !=
        NC_NOERR) {
      return {};
    }
    return values;
  }

  std::string Text(const Variable& variable, const char* name) const {
    size_t length = 0;
    nc_type type = NC_NAT;
    nc_inq_att(file_, variable.id, name, &type, &length);
    std::string text(length, '\0');
    char* own = nullptr;
    if (type == NC_STRING && length == 1 &&
        nc_get_att_string(file_, variable.id, name, &own) == NC_NOERR) {
      text = own == nullptr ? "" : own;
      nc_free_string(1, &own);
    } else if (type == NC_CHAR) {
      nc_get_att_text(file_, variable.id, name, text.data());
    }
    return text.substr(0, text.find('\0'));
  }

  absl::StatusOr<std::vector<std::string>> Strings(
      const Variable& variable) const {
    const size_t count = Count(variable.dims);
    std::vector<std::string> strings;
    if (variable.type == NC_STRING) {
      std::vector<char*> owned(count);
      ABSL_RETURN_IF_ERROR(
          Netcdf(nc_get_var_string(file_, variable.id, owned.data())));
      for (const char* text : owned) strings.emplace_back(text ? text : "");
      nc_free_string(count, owned.data());
      return strings;
    }
    if (variable.characters > kMaxFileBytes / (count + 1)) {
      return absl::InvalidArgumentError("its text is past the limit of 2 GiB");
    }
    std::string all(count * variable.characters, '\0');
    ABSL_RETURN_IF_ERROR(
        Netcdf(nc_get_var_text(file_, variable.id, all.data())));
    for (size_t i = 0; i < count; ++i) {
      const std::string text =
          all.substr(i * variable.characters, variable.characters);
      strings.emplace_back(
          absl::StripAsciiWhitespace(text.substr(0, text.find('\0'))));
    }
    return strings;
  }

  // Unpacked, with NaN where missing.
  absl::StatusOr<std::vector<double>> Numbers(const Variable& variable) const {
    std::vector<double> values(Count(variable.dims));
    if (variable.id == kNone) {
      for (size_t i = 0; i < values.size(); ++i) values[i] = i;
      return values;
    }
    ABSL_RETURN_IF_ERROR(
        Netcdf(nc_get_var_double(file_, variable.id, values.data())));
    std::vector<double> fills = Attribute(variable, "_FillValue");
    if (fills.empty()) fills.push_back(DefaultFill(variable.type));
    for (const double fill : Attribute(variable, "missing_value")) {
      fills.push_back(variable.type == NC_FLOAT ? static_cast<float>(fill)
                                                : fill);
    }
    const auto element = [&](const char* name, size_t i, double otherwise) {
      const std::vector<double> all = Attribute(variable, name);
      return i < all.size() ? all[i] : otherwise;
    };
    size_t bytes = 0;
    nc_inq_type(file_, variable.type, nullptr, &bytes);
    const double wrap =
        Text(variable, "_Unsigned") == "true" ? std::ldexp(1, 8 * bytes) : 0;
    const auto stored = [wrap](double v) { return v < 0 ? v + wrap : v; };
    // Some files give the range of packed values in unpacked units.
    nc_type range_type = variable.type;
    for (const char* name : {"valid_range", "valid_min", "valid_max"}) {
      nc_inq_atttype(file_, variable.id, name, &range_type);
    }
    const double low =
        stored(element("valid_range", 0, element("valid_min", 0, -INFINITY)));
    const double high =
        stored(element("valid_range", 1, element("valid_max", 0, INFINITY)));
    const double scale = element("scale_factor", 0, 1);
    const double offset = element("add_offset", 0, 0);
    for (double& value : values) {
      const double unpacked = stored(value) * scale + offset;
      const double ranged =
          range_type == variable.type ? stored(value) : unpacked;
      value =
          std::ranges::contains(fills, value) || ranged < low || ranged > high
              ? NAN
              : unpacked;
    }
    return values;
  }

  // Calls append(builder, index in the variable) for each cell of the grid.
  Array Spread(const Variable& variable, const std::vector<int>& grid,
               auto&& builder, const auto& append) const {
    std::vector<size_t> strides(grid.size());
    std::vector<size_t> lengths(grid.size());
    std::ranges::transform(grid, lengths.begin(),
                           [this](int dim) { return Length(dim); });
    size_t stride = 1;
    for (size_t i = variable.dims.size(); i-- > 0;) {
      const size_t axis =
          std::ranges::find(grid, variable.dims[i]) - grid.begin();
      strides[axis] += std::exchange(stride, stride * lengths[axis]);
    }
    std::vector<size_t> cell(grid.size());
    size_t index = 0;
    for (int64_t left = Count(grid); left > 0; --left) {
      if (const arrow::Status status = append(builder, index); !status.ok()) {
        return absl::InvalidArgumentError(status.message());
      }
      for (size_t axis = grid.size(); axis-- > 0;) {
        index += strides[axis];
        if (++cell[axis] < lengths[axis]) break;
        index -= strides[axis] * std::exchange(cell[axis], 0);
      }
    }
    return builder.Finish().ValueOrDie();
  }

  int file_;
};

// The dimensions of the named variables, in the order of the one with the most.
std::vector<int> GridOf(std::vector<Variable> variables, Wanted wanted) {
  wanted.all_others = false;
  std::ranges::stable_sort(variables, std::greater(),
                           [](const Variable& one) { return one.dims.size(); });
  std::vector<int> grid;
  for (const Variable& variable : variables) {
    if (!wanted.Keeps(variable.name)) continue;
    for (const int dim : variable.dims) {
      if (!std::ranges::contains(grid, dim)) grid.push_back(dim);
    }
  }
  return grid;
}

}  // namespace

absl::StatusOr<Table> ReadNetcdf(const std::filesystem::path& path,
                                 const Wanted& wanted) {
  Table table = {.source = path.string()};
  // From a path, the library would read zeros past the end of a truncated file.
  ABSL_ASSIGN_OR_RETURN(std::string bytes, ReadFile(path, kMaxFileBytes));
  NetcdfFile file;
  if (nc_open_mem("table", NC_NOWRITE, bytes.size(), bytes.data(), &file.id) !=
      NC_NOERR) {
    return table.Error("not a NetCDF file, or a truncated one");
  }
  const Reader reader(file.id);
  ABSL_ASSIGN_OR_RETURN(const std::vector<Variable> variables,
                        reader.Variables(),
                        _.SetPrepend() << table.source << ": ");
  for (const Variable& variable : variables) {
    table.columns.push_back({variable.name});
  }
  ABSL_RETURN_IF_ERROR(table.Require(wanted));
  table.columns.clear();

  const std::vector<int> grid = GridOf(variables, wanted);
  for (const int dim : grid) table.grid.push_back(reader.DimName(dim));
  table.rows = reader.Count(grid);
  const auto on_grid = [&](int dim) {
    return std::ranges::contains(grid, dim);
  };
  for (const Variable& variable : variables) {
    if (!wanted.Keeps(variable.name) ||
        !std::ranges::all_of(variable.dims, on_grid)) {
      continue;
    }
    ABSL_RETURN_IF_ERROR(
        table.CheckSize(table.rows, std::ssize(table.columns) + 1));
    const Array values = reader.Read(variable, grid);
    if (!values.ok()) {
      return table.Error(
          absl::StrCat("cannot read ", Quoted(variable.name), ": ",
                       values.status().message() == nc_strerror(EPERM)
                           ? "the file is truncated"
                           : values.status().message()));
    }
    table.columns.push_back({variable.name, *values});
  }
  return table;
}

}  // namespace np
