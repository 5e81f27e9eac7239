#include "np/io/table_file.h"

#include <netcdf.h>

#include <cmath>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "arrow/json/from_string.h"
#include "arrow/type.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "np/core/file.h"
#include "np/io/csv.h"

namespace np {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

fs::path Temporary(const std::string& name) {
  return testing::TempDir() + name;
}

// Each column as "name:cell|cell|...", or else the error.
std::vector<std::string> Read(const fs::path& path, const Wanted& wanted) {
  const auto table = ReadTable(path, wanted);
  if (!table.ok()) return {std::string(table.status().message())};
  std::vector<std::string> columns;
  for (size_t i = 0; i < table->columns.size(); ++i) {
    const Cells cells = *table->Text(i);
    std::vector<std::string_view> all(cells.size());
    for (int64_t row = 0; row < cells.size(); ++row) all[row] = cells[row];
    columns.push_back(table->columns[i].name + ":" + absl::StrJoin(all, "|"));
  }
  return columns;
}

Table Small() {
  Table table = ParseCsv("id\n007\n\"a,\"\"b\"\n", "t.csv", {{"id"}}).value();
  table.columns.push_back(Column::Of("y", {{0.1, NAN}}));
  return table;
}

// Rain on time and station, packed into shorts.
fs::path WriteGrid(int format) {
  fs::path path = Temporary("grid.nc");
  int file = 0;
  int dims[3] = {};
  int time = 0;
  int height = 0;
  int name = 0;
  int rain = 0;
  nc_create(path.c_str(), format, &file);
  nc_def_dim(file, "time", 2, &dims[0]);
  nc_def_dim(file, "station", 3, &dims[1]);
  nc_def_dim(file, "letters", 2, &dims[2]);
  nc_def_var(file, "time", NC_INT, 1, &dims[0], &time);
  nc_def_var(file, "height", NC_FLOAT, 1, &dims[1], &height);
  nc_def_var(file, "name", NC_CHAR, 2, &dims[1], &name);
  nc_def_var(file, "rain", NC_SHORT, 2, dims, &rain);
  const std::string units = "hours since 2000-02-28 12:00";
  nc_put_att_text(file, time, "units", units.size(), units.data());
  const auto set = [&](const char* attribute, nc_type type, double value) {
    nc_put_att_double(file, rain, attribute, type, 1, &value);
  };
  set("_FillValue", NC_SHORT, -1);
  set("missing_value", NC_SHORT, -2);
  set("valid_max", NC_SHORT, 100);
  set("scale_factor", NC_DOUBLE, 0.5);
  set("add_offset", NC_DOUBLE, 10);
  nc_enddef(file);
  nc_put_var_double(file, time, std::vector<double>{0, 36}.data());
  nc_put_var_double(file, height, std::vector<double>{0.1, 0.2, 0.3}.data());
  nc_put_var_text(file, name, "abc\0de");
  nc_put_var_double(file, rain,
                    std::vector<double>{1, -1, 2, -2, 101, 4}.data());
  EXPECT_EQ(nc_close(file), NC_NOERR);
  return path;
}

TEST(TableFileTest, EveryFormatGivesBackWhatWasWritten) {
  for (const char* name : {"t.csv", "t.tsv", "t.parquet", "t.NC"}) {
    ASSERT_EQ(WriteTable(Small(), Temporary(name)), absl::OkStatus());
    EXPECT_THAT(Read(Temporary(name), {{"ID", "y"}}),
                ElementsAre("id:007|a,\"b", "y:0.1|"))
        << name;
    EXPECT_THAT(Read(Temporary(name), {{"id", "z"}}),
                ElementsAre(HasSubstr("no column 'z'")));
  }
}

TEST(TableFileTest, IdsTimesAndDurationsKeepTheirMeaning) {
  const auto column = [](const char* name,
                         const std::shared_ptr<arrow::DataType>& type,
                         const char* json) {
    return Column{name, *arrow::json::ArrayFromJSONString(type, json)};
  };
  const Table table = {
      .rows = 1,
      .columns = {
          column("id", arrow::uint64(), "[18446744073709551001]"),
          column("day", arrow::timestamp(arrow::TimeUnit::MILLI), "[86400000]"),
          column("wait", arrow::duration(arrow::TimeUnit::MILLI), "[1500]")}};
  for (const char* name : {"k.csv", "k.parquet", "k.nc"}) {
    ASSERT_EQ(WriteTable(table, Temporary(name)), absl::OkStatus());
    EXPECT_THAT(Read(Temporary(name), {{"id", "day", "wait"}}),
                ElementsAre("id:18446744073709551001",
                            "day:1970-01-02 00:00:00.000", "wait:1.5"));
  }
}

TEST(TableFileTest, FormulasStayTextAndNumbersStayNumbers) {
  const Table table =
      ParseCsv("=h\n=1+1\n+a\n-b\n@c\n-5\n+1e3\n\"x;=y\"\n", "t.csv", {{"=h"}})
          .value();
  ASSERT_EQ(WriteTable(table, Temporary("f.csv")), absl::OkStatus());
  EXPECT_EQ(*ReadFile(Temporary("f.csv"), 100),
            "'=h\n'=1+1\n'+a\n'-b\n'@c\n-5\n+1e3\n\"x;=y\"\n");
}

TEST(NetcdfTest, UnpacksAndSpreadsVariablesOverTheGrid) {
  for (const int format : {NC_CLOBBER, NC_NETCDF4}) {
    const fs::path path = WriteGrid(format);
    EXPECT_THAT(
        Read(path, {{"rain", "station", "name", "height"}}),
        ElementsAre("station:0|1|2|0|1|2", "height:0.1|0.2|0.3|0.1|0.2|0.3",
                    "name:ab|c|de|ab|c|de", "rain:10.5||11|||12"));
    EXPECT_THAT(
        Read(path, {{"time"}}),
        ElementsAre("time:2000-02-28 12:00:00.000|2000-03-01 00:00:00.000"));
  }
}

TEST(NetcdfTest, RefusesATimeThatNoDateCanHold) {
  const fs::path path = WriteGrid(NC_NETCDF4);
  int file = 0;
  int time = 0;
  const double scale = 1e300;
  nc_open(path.c_str(), NC_WRITE, &file);
  nc_inq_varid(file, "time", &time);
  nc_put_att_double(file, time, "scale_factor", NC_DOUBLE, 1, &scale);
  ASSERT_EQ(nc_close(file), NC_NOERR);
  EXPECT_THAT(Read(path, {{"time"}}),
              ElementsAre(HasSubstr("the time 3.6e+301 in 'hours since")));
}

TEST(NetcdfTest, NewColumnsJoinTheGrid) {
  const Wanted wanted = {.required = {"rain"}, .all_others = true};
  Table table = ReadTable(WriteGrid(NC_CLOBBER), wanted).value();
  table.columns.push_back(Column::Of("mean", {{1, 2, 3, 4, 5, 6}}));
  std::vector<std::string> expected = Read(table.source, wanted);
  expected.emplace_back("mean:1|2|3|4|5|6");
  ASSERT_EQ(WriteTable(table, Temporary("out.nc")), absl::OkStatus());
  EXPECT_EQ(Read(Temporary("out.nc"), wanted), expected);
}

TEST(TableFileTest, RefusesTruncatedFiles) {
  const auto expect_refused = [](const fs::path& path, const char* column) {
    for (const uintmax_t size :
         {file_size(path) - 4, file_size(path) / 2, uintmax_t{0}}) {
      resize_file(path, size);
      EXPECT_FALSE(ReadTable(path, {{column}}).ok()) << path << size;
    }
  };
  expect_refused(WriteGrid(NC_CLOBBER), "rain");
  expect_refused(WriteGrid(NC_NETCDF4), "rain");
  ASSERT_EQ(WriteTable(Small(), Temporary("cut.parquet")), absl::OkStatus());
  expect_refused(Temporary("cut.parquet"), "y");
}

TEST(NetcdfTest, RefusesAHugeGridBeforeReadingIt) {
  int file = 0;
  int dims[2] = {};
  int unused = 0;
  nc_create(Temporary("huge.nc").c_str(), NC_NETCDF4, &file);
  nc_def_dim(file, "a", 1'000'000, &dims[0]);
  nc_def_dim(file, "b", 1'000'000, &dims[1]);
  nc_def_var(file, "y", NC_FLOAT, 2, dims, &unused);
  ASSERT_EQ(nc_close(file), NC_NOERR);
  EXPECT_THAT(Read(Temporary("huge.nc"), {{"y"}}),
              ElementsAre(HasSubstr("past the limit")));
}

}  // namespace
}  // namespace np
