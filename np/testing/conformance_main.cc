// Makes a test of each check of each case. The arguments are the cases' files.

#include <gtest/gtest.h>

#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "np/core/file.h"
#include "np/testing/conformance.h"
#include "np/testing/fixtures.h"

namespace {

class ConformanceTest : public testing::Test {
 public:
  explicit ConformanceTest(np::Check check) : check_(std::move(check)) {}

  void TestBody() override { EXPECT_EQ(check_.Run(), absl::OkStatus()); }

 private:
  np::Check check_;
};

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  for (int i = 1; i < argc; ++i) {
    const std::string text = np::ReadFile(argv[i], 1 << 20).value();
    for (const np::Check& check :
         ChecksFor(np::Parse<np::ConformanceCase>(text))) {
      testing::RegisterTest(absl::StrCat("Case", i).c_str(), check.name.c_str(),
                            nullptr, text.c_str(), __FILE__, __LINE__,
                            [check] { return new ConformanceTest(check); });
    }
  }
  // A case that names no plugin must not pass for want of tests.
  return testing::UnitTest::GetInstance()->total_test_count() > 0
             ? RUN_ALL_TESTS()
             : 1;
}
