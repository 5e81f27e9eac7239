#include "np/io/task_file.h"

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "absl/status/status_matchers.h"
#include "absl/status/statusor.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace np {
namespace {

using ::absl_testing::IsOkAndHolds;
using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using Values = std::vector<double>;

std::filesystem::path Write(const std::string& text) {
  std::filesystem::path path = testing::TempDir() + "/tasks.csv";
  std::ofstream(path) << text;
  return path;
}

auto FailsWith(const std::string& message) {
  return testing::ResultOf(
      [](const auto& result) { return result.status().ToString(); },
      HasSubstr(message));
}

TEST(TaskFileTest, GroupsRowsByNameInOrderOfFirstAppearance) {
  EXPECT_THAT(
      ReadTaskFile(Write("task,role,x,y\n"
                         "7,target,1,2\n"
                         "007,Target,3,4\n"
                         "7,CONTEXT,5,6\n"
                         "7,target,-7,8.5\n")),
      IsOkAndHolds(ElementsAre(
          FieldsAre("7", Values{5}, Values{6}, Values{1, -7}, Values{2, 8.5}),
          FieldsAre("007", Values{}, Values{}, Values{3}, Values{4}))));
}

TEST(TaskFileTest, ReadsAEuropeanSpreadsheet) {
  EXPECT_THAT(ReadTaskFile(Write("\xEF\xBB\xBFTest set;;;;\r\n"
                                 "Y;X;Role;Task;Note\r\n"
                                 "0,5;-1,25;target;1.1;ok\r\n"
                                 ";;;;\r\n")),
              IsOkAndHolds(ElementsAre(FieldsAre("1.1", Values{}, Values{},
                                                 Values{-1.25}, Values{0.5}))));
}

TEST(TaskFileTest, NamesThePlaceAndTheCause) {
  const auto read = [](const std::string& rows) {
    return ReadTaskFile(Write("task,role,x,y\n" + rows));
  };
  EXPECT_THAT(read(""), FailsWith("tasks.csv, line 1: no tasks"));
  EXPECT_THAT(read("a,test,1,2"),
              FailsWith("line 2, column 'role': 'test' is neither"));
  EXPECT_THAT(read(",target,1,2"), FailsWith("line 2, column 'task': empty"));
  EXPECT_THAT(read("a,target,1,"), FailsWith("line 2, column 'y': empty"));
  EXPECT_THAT(read("a,target,1,2\nb,context,1,2\nb,context,3,4"),
              FailsWith("line 3, column 'task': task 'b' has no target"));
  EXPECT_THAT(ReadTaskFile(Write("task,x,y\n")), FailsWith("no column 'role'"));
}

TEST(TaskFileTest, RefusesWhatIsNotAFileOfReadableSize) {
  EXPECT_THAT(ReadTaskFile("absent.csv"), FailsWith("absent.csv"));
  EXPECT_THAT(ReadTaskFile(testing::TempDir()), FailsWith("directory"));
  const std::filesystem::path large = Write("");
  std::filesystem::resize_file(large, kMaxFileBytes + 1);
  EXPECT_THAT(ReadTaskFile(large), FailsWith("limit"));
}

}  // namespace
}  // namespace np
