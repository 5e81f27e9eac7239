#include "np/eval/check.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <string>

#include "np/core/file.h"
#include "np/eval/config_file.h"

namespace np {
namespace {

using testing::HasSubstr;

Evaluation Scores() {
  return {.results = {{.name = "a", .scores = {{0, 1}, {1, 2}}},
                      {.name = "b/\"é\"", .scores = {{0, -3.00049}}}}};
}

absl::Status Check(const std::string& expected, bool complete = true) {
  return CheckExpected(ConfigText::Parse("", expected).value().config, Scores(),
                       complete);
}

constexpr char kB[] = R"(expected { name: "b/\"é\"" log_likelihood: -3 })";

TEST(CheckExpected, HoldsEachScoreToItsToleranceOnBothSides) {
  const auto passes = [](const std::string& fields) {
    return Check("expected { name: 'a' " + fields + " }" + kB).ok();
  };
  EXPECT_TRUE(passes("log_likelihood: 1.515"));
  EXPECT_FALSE(passes("log_likelihood: 1.525"));
  EXPECT_FALSE(passes("log_likelihood: 1.475"));
  EXPECT_TRUE(passes("log_likelihood: 1.4 tolerance: 0.2"));
  EXPECT_TRUE(passes("log_likelihood: 0 floor: true"));
  EXPECT_FALSE(passes("log_likelihood: 1.51 floor: true"));
}

TEST(CheckExpected, ShowsWhatMovedWhatIsMissingAndWhatIsNew) {
  const std::string expected =
      "expected { name: 'a' log_likelihood: 2 } expected { name: 'gone' "
      "log_likelihood: 1 }";
  // clang-format off
  EXPECT_THAT(Check(expected).message(), HasSubstr(
      "name   expected     now  change  tolerance\n"
      "a         2.000   1.500  -0.500       0.02\n"
      "gone      1.000    none       -       0.02\n"
      "b/\"é\"      none  -3.000       -          -\n"));
  // clang-format on
  EXPECT_THAT(Check(expected, /*complete=*/false).message(),
              testing::Not(HasSubstr("gone")));
}

std::string Updated(const std::string& text, bool complete) {
  const std::string path = testing::TempDir() + "updated.pbtxt";
  EXPECT_EQ(WriteFileAtomically(path, text), absl::OkStatus());
  const absl::Status status = UpdateExpected(path, Scores(), complete);
  std::string now = ReadFile(path, 1 << 20).value();
  if (status.ok()) return now;
  EXPECT_EQ(now, text);
  return std::string(status.message());
}

TEST(UpdateExpected, ChangesTheScoresAndNothingElse) {
  const auto text = [](const std::string& score, const std::string& rest) {
    return "\xEF\xBB\xBFtitle: 'é' expected {  # Why.\r\n\tname: "
           "'a'\tlog_likelihood: " +
           score +
           " tolerance: 1e-3 }\r\nexpected { name: 'low' log_likelihood: 0 "
           "floor: true }\r\n" +
           rest;
  };
  const std::string before =
      text("9", "expected { name: 'gone' log_likelihood: 1 }\r\nseed: 1");
  const std::string after = text("1.5000",
                                 "seed: 1\r\nexpected { name: \"b/\\\"é\\\"\" "
                                 "log_likelihood: -3.000 }\r\n");
  EXPECT_EQ(Updated(before, /*complete=*/true), after);
  EXPECT_EQ(Updated(after, /*complete=*/true), after);
  EXPECT_THAT(Updated(before, /*complete=*/false), HasSubstr("gone"));
  EXPECT_THAT(
      Updated("expected { name: 'a' log_likelihood: 0.5 floor: true }", true),
      HasSubstr("log_likelihood: 0.5 floor: true"));
}

TEST(UpdateExpected, WritesThroughALinkAndKeepsPermissions) {
  namespace fs = std::filesystem;
  const fs::path file = testing::TempDir() + "file.pbtxt";
  const fs::path link = testing::TempDir() + "link.pbtxt";
  ASSERT_EQ(WriteFileAtomically(file, ""), absl::OkStatus());
  fs::create_symlink(file, link);
  fs::permissions(file, fs::perms::owner_read);
  EXPECT_THAT(UpdateExpected(link, Scores(), true).message(),
              HasSubstr("read-only"));
  fs::permissions(file, fs::perms::owner_all);
  EXPECT_EQ(UpdateExpected(link, Scores(), true), absl::OkStatus());
  EXPECT_THAT(ReadFile(file, 1 << 20).value(), HasSubstr("1.500"));
  EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_all);
}

}  // namespace
}  // namespace np
