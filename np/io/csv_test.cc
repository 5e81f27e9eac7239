#include "np/io/csv.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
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
      ParseCsv(std::move(text), "t.csv", {"id", "value"});
  if (!table.ok()) return {std::string(table.status().message())};
  std::vector<std::string> rows;
  for (const Row& row : table->rows) {
    rows.push_back(absl::StrCat(row.line, ":",
                                row.cell(*table->FindColumn("id")), ":",
                                row.cell(*table->FindColumn("value"))));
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
