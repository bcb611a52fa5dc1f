#include "tests/c/harness.h"
#include "tests/support/fixture.hpp"

namespace thunkery::test {
namespace {

class TestInC : public testing::Test {
 public:
  TestInC(const char* options, void (*body)(thk_mutator*)) : runtime_{options}, body_{body} {}

 private:
  void TestBody() override {  // NOLINT(readability-identifier-naming)
    const Address sp = runtime_.mutator.registers().sp;
    body_(&runtime_.mutator.registers());
    EXPECT_EQ(thk_last_error(), THK_NO_ERROR) << thk_error_message();
    EXPECT_EQ(runtime_.mutator.registers().sp, sp);
    EXPECT_EQ(runtime_.violations(), "");
    thk_clear_error();
  }

  Runtime runtime_;
  void (*body_)(thk_mutator*);
};

}  // namespace

extern "C" void add_c_test(const char* name, void (*body)(thk_mutator*)) {
  for (const auto& [suite, options] :
       {std::pair{"InC", "verify"}, std::pair{"InCStressed", "verify,stress"}}) {
    testing::RegisterTest(suite, name, nullptr, nullptr, __FILE__, __LINE__,
                          [body, text = options]() -> testing::Test* {
                            return new TestInC{text, body};
                          });
  }
}

extern "C" bool check_in_c(bool holds, const char* text, const char* file, int line) {
  if (!holds) ADD_FAILURE_AT(file, line) << text << "; the last error: " << thk_error_message();
  return holds;
}

extern "C" bool failed_with(thk_error error, const char* part) {
  if (thk_last_error() != error ||
      std::string_view{thk_error_message()}.find(part) == std::string_view::npos)
    return false;
  thk_clear_error();
  return true;
}

}  // namespace thunkery::test
