// What a NetCDF file may hold. Its bytes are the library's to read, so the
// input describes a well-formed file, with numbers for types:
//
//   dim NAME LENGTH
//   var NAME TYPE DIM...
//   att VARIABLE NAME TYPE VALUE...
//   put VARIABLE VALUE...

#include "np/io/netcdf.h"

#include <netcdf.h>

#include <cstdlib>
#include <span>
#include <string>
#include <vector>

#include "absl/log/absl_check.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "np/fuzz/fuzz.h"
#include "np/io/numbers.h"
#include "np/io/times.h"

namespace np {
namespace {

using Words = std::span<const std::string>;

constexpr size_t kMaxLength = 6;
constexpr size_t kMaxDims = 4;
constexpr size_t kMaxCells = kMaxLength * kMaxLength * kMaxLength * kMaxLength;

std::vector<double> Numbers(Words words) {
  std::vector<double> numbers;
  for (const std::string& word : words) {
    numbers.push_back(std::strtod(word.c_str(), nullptr));
  }
  return numbers;
}

size_t Whole(const std::string& word) {
  return std::strtoul(word.c_str(), nullptr, 10);
}

void AddVariable(int file, Words words) {
  std::vector<int> dims;
  for (const std::string& name : words.subspan(3)) {
    if (int dim = 0; dims.size() < kMaxDims &&
                     nc_inq_dimid(file, name.c_str(), &dim) == NC_NOERR) {
      dims.push_back(dim);
    }
  }
  nc_def_var(file, words[1].c_str(), Whole(words[2]) % (NC_STRING + 1),
             dims.size(), dims.data(), nullptr);
}

void AddAttribute(int file, int variable, Words words) {
  const nc_type type = Whole(words[3]) % NC_STRING;
  const std::string text = absl::StrJoin(words.subspan(4), " ");
  const std::vector<double> numbers = Numbers(words.subspan(4));
  type == NC_CHAR ? nc_put_att_text(file, variable, words[2].c_str(),
                                    text.size(), text.data())
                  : nc_put_att_double(file, variable, words[2].c_str(), type,
                                      numbers.size(), numbers.data());
}

void Put(int file, int variable, Words values) {
  std::vector<double> numbers = Numbers(values);
  std::string text = absl::StrJoin(values, "");
  std::vector<const char*> strings;
  for (const std::string& value : values) strings.push_back(value.c_str());
  numbers.resize(kMaxCells);
  text.resize(kMaxCells);
  strings.resize(kMaxCells, "");
  nc_type type = NC_NAT;
  nc_inq_vartype(file, variable, &type);
  if (type == NC_STRING) {
    nc_put_var_string(file, variable, strings.data());
  } else if (type == NC_CHAR) {
    nc_put_var_text(file, variable, text.data());
  } else {
    nc_put_var_double(file, variable, numbers.data());
  }
}

void Apply(int file, Words words) {
  if (words.size() < 3) return;
  if (words[0] == "dim") {
    nc_def_dim(file, words[1].c_str(), Whole(words[2]) % (kMaxLength + 1),
               nullptr);
  }
  if (words[0] == "var") AddVariable(file, words);
  int variable = 0;
  if (nc_inq_varid(file, words[1].c_str(), &variable) != NC_NOERR) return;
  if (words[0] == "att" && words.size() > 3) {
    AddAttribute(file, variable, words);
  }
  if (words[0] == "put") {
    nc_enddef(file);
    Put(file, variable, words.subspan(2));
  }
}

}  // namespace

void Fuzz(std::string_view bytes) {
  const std::filesystem::path path = Scratch("table.nc");
  int file = 0;
  const int format = bytes.starts_with("hdf") ? NC_NETCDF4 : NC_64BIT_DATA;
  ABSL_CHECK_EQ(nc_create(path.c_str(), format, &file), NC_NOERR);
  for (const std::string_view line : absl::StrSplit(bytes, '\n')) {
    const std::vector<std::string> words = absl::StrSplit(line, ' ');
    Apply(file, words);
  }
  if (nc_close(file) != NC_NOERR) return;
  const auto table = ReadNetcdf(path, {.required = {"y"}, .all_others = true});
  if (!table.ok()) return;
  for (size_t column = 0; column < table->columns.size(); ++column) {
    const auto cells = table->Text(column);
    if (!cells.ok()) continue;
    ABSL_CHECK_EQ(cells->size(), table->rows);
    ParseNumbers(*table, {column}).IgnoreError();
    ParseTimes(*table, column).IgnoreError();
  }
}

}  // namespace np
