#include "np/io/table.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "arrow/array/array_binary.h"
#include "arrow/array/array_primitive.h"
#include "arrow/array/builder_primitive.h"
#include "arrow/compute/api_vector.h"
#include "arrow/compute/cast.h"

namespace np {
namespace {

auto Called(std::string_view name) {
  return [name](std::string_view other) {
    return absl::EqualsIgnoreCase(other, name);
  };
}

// A duration's text would be its ticks, whatever their unit. Others stay.
std::shared_ptr<arrow::Array> InSeconds(std::shared_ptr<arrow::Array> values) {
  if (values->type_id() != arrow::Type::DURATION) return values;
  const double ticks = std::pow(
      1000,
      static_cast<int>(
          static_cast<const arrow::DurationType&>(*values->type()).unit()));
  std::vector<double> seconds;
  for (const auto value : static_cast<const arrow::DurationArray&>(*values)) {
    seconds.push_back(value ? *value / ticks : NAN);
  }
  return Column::Of("", seconds).values;
}

}  // namespace

bool Wanted::Keeps(std::string_view name) const {
  return all_others || std::ranges::any_of(required, Called(name)) ||
         std::ranges::any_of(optional, Called(name));
}

Cells::Cells(std::shared_ptr<arrow::Array> strings)
    : strings_(std::move(strings)) {
  const auto& array = static_cast<const arrow::StringArray&>(*strings_);
  offsets_ = std::span(array.raw_value_offsets(), array.length() + 1);
  text_ = reinterpret_cast<const char*>(array.raw_data());
}

Column Column::Of(std::string name, std::span<const double> values) {
  arrow::DoubleBuilder builder;
  ARROW_UNUSED(builder.Reserve(std::ssize(values)));
  for (const double value : values) {
    ARROW_UNUSED(std::isnan(value) ? builder.AppendNull()
                                   : builder.Append(value));
  }
  return {std::move(name), builder.Finish().ValueOrDie()};
}

bool Table::Has(std::string_view name) const {
  return std::ranges::any_of(columns, Called(name), &Column::name);
}

absl::StatusOr<size_t> Table::FindColumn(std::string_view name) const {
  const auto count =
      std::ranges::count_if(columns, Called(name), &Column::name);
  if (count == 1) {
    return std::ranges::find_if(columns, Called(name), &Column::name) -
           columns.begin();
  }
  if (count > 1) {
    return HeaderError(absl::StrCat(count, " columns are called ", Quoted(name),
                                    "; keep one"));
  }
  const std::string names =
      absl::StrJoin(columns, ", ", [](std::string* out, const Column& column) {
        *out += Quoted(column.name);
      });
  return HeaderError(
      absl::StrCat("no column ", Quoted(name), "; the columns are ", names));
}

absl::Status Table::Require(const Wanted& wanted) const {
  for (const std::string& name : wanted.required) {
    ABSL_RETURN_IF_ERROR(FindColumn(name).status());
  }
  return absl::OkStatus();
}

absl::StatusOr<Cells> Table::Text(size_t column) const {
  if (columns[column].values->type_id() == arrow::Type::STRING) {
    return Cells(columns[column].values);
  }
  const auto strings =
      arrow::compute::Cast(*InSeconds(columns[column].values), arrow::utf8());
  if (strings.ok()) return Cells(*strings);
  return Error(absl::StrCat("cannot read the column ",
                            Quoted(columns[column].name), ": ",
                            strings.status().message()));
}

std::optional<std::vector<double>> Table::Doubles(size_t column) const {
  const arrow::Array& values = *columns[column].values;
  if (values.type_id() != arrow::Type::DOUBLE) return std::nullopt;
  std::vector<double> numbers;
  numbers.reserve(rows);
  for (const auto value : static_cast<const arrow::DoubleArray&>(values)) {
    numbers.push_back(value.value_or(NAN));
  }
  return numbers;
}

absl::StatusOr<Table> Table::Select(std::span<const int64_t> chosen) const {
  Table selected = {.source = source, .rows = std::ssize(chosen)};
  const arrow::Int64Array indices(
      selected.rows, arrow::Buffer::Wrap(chosen.data(), chosen.size()));
  for (const auto& [name, values] : columns) {
    const auto taken = arrow::compute::Take(*values, indices);
    ABSL_RETURN_IF_ERROR(Check(taken.status()));
    selected.columns.push_back({name, *taken});
  }
  return selected;
}

std::string Table::Place(int64_t row) const {
  return lines.empty() ? absl::StrCat("row ", row + 1)
                       : absl::StrCat("line ", lines[row]);
}

absl::Status Table::Error(std::string_view cause) const {
  return absl::InvalidArgumentError(absl::StrCat(source, ": ", cause));
}

absl::Status Table::HeaderError(std::string_view cause) const {
  if (header_line == 0) return Error(cause);
  return absl::InvalidArgumentError(
      absl::StrCat(source, ", line ", header_line, ": ", cause));
}

absl::Status Table::CellError(int64_t row, size_t column,
                              std::string_view cause) const {
  return absl::InvalidArgumentError(
      absl::StrCat(source, ", ", Place(row), ", column ",
                   Quoted(columns[column].name), ": ", cause));
}

absl::Status Table::Check(const arrow::Status& status) const {
  return status.ok() ? absl::OkStatus() : Error(status.message());
}

absl::Status Table::CheckSize(int64_t row_count, int64_t column_count) const {
  if (row_count <= kMaxRows && row_count * column_count <= kMaxCells) {
    return absl::OkStatus();
  }
  return Error(absl::StrCat("it is past the limit of ", kMaxRows, " rows and ",
                            kMaxCells, " cells"));
}

bool IsMissing(std::string_view cell) {
  if (cell.empty()) return true;
  if (absl::ascii_isdigit(cell.back())) return false;
  constexpr std::string_view kWords[] = {"NA", "N/A", "#N/A", "NaN", "null"};
  return std::ranges::any_of(kWords, Called(cell));
}

std::string Quoted(std::string_view text) {
  constexpr size_t kMaxBytes = 60;
  size_t end = std::min(text.size(), kMaxBytes);
  // Cut between UTF-8 characters, not inside one.
  while (end < text.size() && (text[end] & 0xC0) == 0x80) ++end;
  return absl::StrCat("'", absl::Utf8SafeCEscape(text.substr(0, end)),
                      end < text.size() ? "...'" : "'");
}

}  // namespace np
