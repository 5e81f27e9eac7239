#include "np/io/numbers.h"

#include <cmath>
#include <string>
#include <vector>

#include "absl/status/status_matchers.h"
#include "absl/status/statusor.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "np/io/csv.h"

namespace np {
namespace {

using ::absl_testing::IsOkAndHolds;
using ::testing::HasSubstr;
using Columns = std::vector<std::vector<double>>;

absl::StatusOr<Columns> Parse(const std::string& rows) {
  return ParseNumbers(*ParseCsv("x;y\n" + rows, "t.csv", {{"x", "y"}}), {0, 1});
}

auto FailsWith(const std::string& message) {
  return testing::ResultOf(
      [](const auto& result) { return result.status().ToString(); },
      HasSubstr(message));
}

TEST(NumbersTest, ReadsDecimalPoints) {
  EXPECT_THAT(Parse("1.234;-2E-3\n+.5;7"),
              IsOkAndHolds(Columns{{1.234, 0.5}, {-0.002, 7}}));
}

TEST(NumbersTest, OneCellProvesTheDecimalCommaForAll) {
  EXPECT_THAT(Parse("1,234;2\n3;-0,125"),
              IsOkAndHolds(Columns{{1.234, 3}, {2, -0.125}}));
  EXPECT_THAT(Parse("1234,567;1"), IsOkAndHolds(Columns{{1234.567}, {1}}));
  EXPECT_THAT(Parse("1,5e3;1"), IsOkAndHolds(Columns{{1500}, {1}}));
}

TEST(NumbersTest, RefusesToGuessTheDecimalMark) {
  EXPECT_THAT(Parse("1;-12,345"),
              FailsWith("line 2, column 'y': the comma in '-12,345' could"));
  EXPECT_THAT(Parse("1.234;1\n2;0,5"),
              FailsWith("line 2, column 'x': '1.234' has a point, but line 3"));
}

TEST(NumbersTest, KnowsTheWordsForMissingValuesAndTruth) {
  for (const std::string cell : {"", "NA", "n/a", "#N/A", "nan", "NULL"}) {
    EXPECT_TRUE(std::isnan(Parse("1;" + cell).value()[1][0])) << cell;
  }
  EXPECT_THAT(Parse("TRUE;false"), IsOkAndHolds(Columns{{1}, {0}}));
}

TEST(NumbersTest, RefusesAllButFiniteNumbers) {
  EXPECT_THAT(Parse("1;9.97e36"), FailsWith("column 'y': '9.97e36' is past"));
  for (const std::string cell :
       {"-inf", "1e999", "<0.5", "1,234.5", "1 234", "5%", ","}) {
    EXPECT_THAT(Parse("1;" + cell),
                FailsWith("'" + cell + "' is not a finite number"));
  }
}

}  // namespace
}  // namespace np
