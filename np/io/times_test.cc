#include "np/io/times.h"

#include <string>
#include <vector>

#include "absl/status/status_matchers.h"
#include "absl/strings/str_split.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "np/io/cf_time.h"
#include "np/io/csv.h"
#include "np/io/keys.h"

namespace np {
namespace {

using ::absl_testing::IsOkAndHolds;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

Table Lines(const std::string& cells) {
  return ParseCsv("t;u\n" + cells + "\n", "t.csv", {{"t", "u"}}).value();
}

// Each time in ISO 8601, or else the error.
std::vector<std::string> Read(const std::string& cells) {
  const auto times = ParseTimes(Lines(cells), 0);
  if (!times.ok()) return {std::string(times.status().message())};
  std::vector<std::string> texts;
  for (const double days : *times) texts.push_back(FormatDays(days));
  return texts;
}

TEST(TimesTest, CountsDaysFrom1970) {
  EXPECT_THAT(ParseTimes(Lines("1970-01-03 06:00\n2000-01-01"), 0),
              IsOkAndHolds(ElementsAre(2.25, 10957)));
}

TEST(TimesTest, ReadsEverySpellingOfADate) {
  for (const std::string cells :
       {"2020-02-01\n2020-02-13", "2020/2/1\n2020/2/13", "20200201\n20200213",
        "01/02/2020\n13/02/2020", "2/1/2020\n2/13/2020", "1.2.2020\n13.2.2020",
        "01-Feb-2020\n13-FEB-2020", "1 February 2020\n13 February 2020",
        "Feb 1, 2020\nFeb 13, 2020", "2020-02-01T00:00:00Z\n2020-02-13",
        "Saturday, February 1, 2020\nThursday, February 13, 2020"}) {
    EXPECT_TRUE(HoldsTimes(*Lines(cells).Text(0))) << cells;
    EXPECT_THAT(Read(cells), ElementsAre("2020-02-01", "2020-02-13")) << cells;
  }
  EXPECT_THAT(Read("1995-03"), ElementsAre("1995-03-01"));
}

TEST(TimesTest, ReadsEverySpellingOfATime) {
  for (const std::string clock :
       {" 13:30", "T13:30:00.000Z", " 1:30 PM", " 01:30:00 pm", "T15:30+02:00",
        " 08:30:00-0500", " 13:30:00 UTC"}) {
    EXPECT_THAT(Read("2020-02-13" + clock), ElementsAre("2020-02-13 13:30:00"))
        << clock;
  }
  EXPECT_THAT(Read("00:00:01.5"), ElementsAre("1970-01-01 00:00:01.5"));
}

TEST(TimesTest, NeverGuesses) {
  EXPECT_THAT(
      Read("01/01/2020\n01/02/2020"),
      ElementsAre(HasSubstr("line 3, column 't': '01/02/2020' could have")));
  EXPECT_THAT(Read("13/02/2020\n02/13/2020"),
              ElementsAre(HasSubstr("is not spelt like")));
  for (const std::string cell : {"31/02/2020", "1/13/93", "2020-13-01"}) {
    EXPECT_TRUE(HoldsTimes(*Lines(cell).Text(0))) << cell;
    EXPECT_THAT(Read(cell), ElementsAre(HasSubstr("is not a date"))) << cell;
  }
  EXPECT_THAT(Read("2020-01-01 25:00"),
              ElementsAre(HasSubstr("is not a time")));
}

TEST(TimesTest, NumbersAreNotTimes) {
  for (const std::string cells :
       {"2020", "2020.5", "2020,5", "1e-3", "20200201\n20200232", "abc"}) {
    EXPECT_FALSE(HoldsTimes(*Lines(cells).Text(0))) << cells;
  }
}

// The values are those of the Python library cftime.
TEST(CfTimeTest, KnowsEachCalendar) {
  const auto days = [](const char* units, const char* calendar, double value) {
    return CfTime::Parse(units, calendar)->Days(value);
  };
  EXPECT_NEAR(days("hours since 1-1-1 00:00:0.0", "", 17'259'936), 0, 1e-6);
  EXPECT_EQ(days("days since 1-1-1", "proleptic_gregorian", 719'162), 0);
  EXPECT_EQ(days("seconds since 1970-01-02T06:00:00Z", "standard", 43'200),
            1.75);
  EXPECT_EQ(FormatDays(days("days since 1972-02-28", "noleap", 1.5)),
            "1972-03-01 12:00:00");
  EXPECT_EQ(days("days since 1971-02-30", "360_day", 1), 420);
  EXPECT_FALSE(CfTime::Parse("months since 1970-01-01", "").ok());
}

Keys KeysOf(const std::string& cells, const std::string& columns = "t") {
  const std::vector<std::string> names = absl::StrSplit(columns, ',');
  return Keys::Read(Lines(cells), names).value();
}

TEST(KeysTest, GroupsByAllColumnsAsText) {
  EXPECT_THAT(KeysOf("72503014732\n7.2503014732e+10").of_row,
              ElementsAre(0, 0));
  EXPECT_THAT(KeysOf("7;a\n007;a\n7.0;a\n7;b\nx|y;z\nx;y|z", "t,u").of_row,
              ElementsAre(0, 1, 0, 2, 3, 4));
}

TEST(KeysTest, MatchesDatesOfAnySpellingOrSaysWhyNot) {
  const Keys iso = KeysOf("2020-02-01\n2020-02-13");
  EXPECT_THAT(KeysOf("13/02/2020\n14/02/2020").FindIn(iso),
              IsOkAndHolds(ElementsAre(1, -1)));
  EXPECT_THAT(KeysOf("2019-3").FindIn(KeysOf("2019-14\n2019-3")),
              IsOkAndHolds(ElementsAre(1)));
  const Keys ambiguous = KeysOf("01/02/2020");
  EXPECT_THAT(ambiguous.FindIn(KeysOf("13/02/2020\n01/02/2020")),
              IsOkAndHolds(ElementsAre(1)));
  EXPECT_THAT(ambiguous.FindIn(iso).status().message(),
              HasSubstr("day or the month first"));
}

}  // namespace
}  // namespace np
