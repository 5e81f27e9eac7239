// Makes a test of each check of each case. The arguments are the cases' files,
// and --device says where the models run.

#include <gtest/gtest.h>

#include <string>
#include <utility>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/strings/str_cat.h"
#include "np/core/device.h"
#include "np/core/file.h"
#include "np/testing/conformance.h"
#include "np/testing/fixtures.h"

ABSL_FLAG(std::string, device, "cpu", "cpu, cuda or cuda:N");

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
  const std::vector<char*> files = absl::ParseCommandLine(argc, argv);
  const at::Device device = np::OpenDevice(absl::GetFlag(FLAGS_device)).value();
  for (size_t i = 1; i < files.size(); ++i) {
    const std::string text = np::ReadFile(files[i], 1 << 20).value();
    for (const np::Check& check :
         ChecksFor(np::Parse<np::ConformanceCase>(text), device)) {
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
