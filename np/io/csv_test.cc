#include "np/io/csv.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "np/core/random.h"
#include "np/io/table.h"

namespace np {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;
using namespace std::string_literals;

// Each row as "line:id:value", or else the error.
std::vector<std::string> Read(std::string text) {
  const absl::StatusOr<Table> table =
      ParseCsv(std::move(text), "t.csv", {{"id", "value"}});
  if (!table.ok()) return {std::string(table.status().message())};
  std::vector<std::string> rows;
  const Cells ids = *table->Text(*table->FindColumn("id"));
  const Cells values = *table->Text(*table->FindColumn("value"));
  rows.reserve(table->rows);
  for (int64_t row = 0; row < table->rows; ++row) {
    rows.push_back(
        absl::StrCat(table->lines[row], ":", ids[row], ":", values[row]));
  }
  return rows;
}

TEST(CsvTest, ReadsTheSameCellsFromEveryForm) {
  for (const char* text : {
           "id,value\n007,1.50\n",
           "id,value\n007,1.50",
           "id;value\r\n007;1.50\r\n",
           "id\tvalue\r007\t1.50\r",
           "id|value\n007|1.50\n",
           "\xEF\xBB\xBF\"id\",\"value\"\n\"007\",\"1.50\"\n",
           " ID , Value \n 007 , 1.50 \n",
           ",value,note,id\n0,1.50,a;b,007\n",
           "id,value,\n007,1.50,,\n",
           "id,value,note\n007,1.50\n",
       }) {
    EXPECT_THAT(Read(text), ElementsAre("2:007:1.50")) << text;
  }
}

TEST(CsvTest, SkipsTitlesEvenIfTheyNameAColumn) {
  EXPECT_THAT(Read("Sorted by, id\n\nid;value\na;1,5\n"),
              ElementsAre("4:a:1,5"));
}

TEST(CsvTest, CountsEmptyLinesAndLinesInsideQuotes) {
  EXPECT_THAT(Read("id,value\n\n\"a,\n\"\"b\"\"\",1\n , \nc,2\n"),
              ElementsAre("3:a,\n\"b\":1", "6:c:2"));
}

TEST(CsvTest, CountsLinesOfEveryLength) {
  for (int length = 1; length < 600; ++length) {
    const std::string id(length, 'a');
    ASSERT_THAT(Read("id,value\r\n" + id + ",1\r\nb,2\r\n"),
                ElementsAre("2:" + id + ":1", "3:b:2"));
  }
}

// Rows are parsed in blocks, which ragged rows and quotes must not disturb.
TEST(CsvTest, ReadsLongRaggedFilesAsRowByRow) {
  Random random(1);
  std::string text = "id,value,note\r\n";
  std::vector<std::string> expected;
  for (int row = 0, line = 2; row < 20'000; ++row, ++line) {
    const std::string id(random.Integer(1, row % 1000 == 0 ? 3000 : 9), 'a');
    expected.push_back(absl::StrCat(line, ":", id, ":", row));
    const int kind = random.Integer(0, 199);
    const char* ends[] = {"\r\n", ",\"two\r\nlines\"\r\n", ",x\r\n\r\n",
                          ",x\r\n"};
    absl::StrAppend(&text, id, ",", row, ends[std::min(kind, 3)]);
    line += kind == 1 || kind == 2;
  }
  EXPECT_EQ(Read(text), expected);
}

TEST(CsvTest, NamesWhatIsWrongWithTheHeader) {
  EXPECT_THAT(Read("Title\nid;val\n"),
              ElementsAre("t.csv, line 2: no column 'value'; the columns are "
                          "'id', 'val'"));
  EXPECT_THAT(
      Read("id,value,ID\n"),
      ElementsAre("t.csv, line 1: 2 columns are called 'id'; keep one"));
  for (const char* text : {"", "a,1\n", "id value\n", "\"id,value\n"}) {
    EXPECT_THAT(Read(text), ElementsAre(StartsWith("t.csv: no header")));
  }
}

TEST(CsvTest, RefusesRowsThatWouldBeMisread) {
  EXPECT_THAT(Read("id,value,note\na,1,x\nb,2"),
              ElementsAre(HasSubstr("line 3: the file ends inside")));
  EXPECT_THAT(
      Read("id,value\na,1,5\n"),
      ElementsAre(StartsWith("t.csv, line 2: 3 cells, but the header has 2")));
  EXPECT_THAT(Read("id,value\na,1\nb,\"2\nc,3\n"),
              ElementsAre("t.csv, line 3: a quote is never closed"));
}

TEST(CsvTest, RefusesOtherEncodings) {
  for (const std::string& text : {"id,value\ncaf\xE9,1\n"s, "i\0d\0"s}) {
    EXPECT_THAT(Read(text), ElementsAre(HasSubstr("not UTF-8")));
  }
}

TEST(QuotedTest, KeepsErrorsOnOneShortLine) {
  EXPECT_EQ(Quoted("é\n"), "'é\\n'");
  const std::string start(59, 'a');
  EXPECT_EQ(Quoted(start + "éé"), "'" + start + "é...'");
}

}  // namespace
}  // namespace np
