#include <algorithm>
#include <cstdio>
#include <memory>

#include "tests/support/files.hpp"
#include "tests/support/fixture.hpp"

namespace thunkery::test {
namespace {

TEST(OutputFiles, OneThatCannotBeWrittenIsRefusedAtTheStart) {
  const Folder folder;
  for (const char* option : {"stats-json", "log", "log-json", "census", "profile", "timeline"}) {
    EXPECT_THAT([&] { const Runtime runtime{folder.option(option, "missing/file")}; },
                ThrowsMessage<OptionError>(AllOf(HasSubstr(std::string{option} + " cannot write"),
                                                 HasSubstr("missing/file\": No such file"))));
    EXPECT_THAT([&] { const Runtime runtime{folder.option(option, "")}; },
                throws<OptionError>("Is a directory"));
  }
}

TEST(OutputFiles, AFullDiskIsSaidOnceAndTheProgramGoesOn) {
  testing::internal::CaptureStderr();
  Runtime{"log=/dev/full"}.allocate_garbage(4 * mib);
  EXPECT_EQ(testing::internal::GetCapturedStderr(),
            "thunkery: log cannot write \"/dev/full\": No space left on device\n");
}

TEST(OutputFiles, AnOldRunsIsReplacedButNoHeapOverwritesAnothers) {
  const Folder folder;
  folder.write("log.txt", "old\n\n\n");
  const auto run = [&](int collections) {
    auto runtime = std::make_unique<Runtime>(folder.option("log", "log.txt"));
    for (int i = 0; i < collections; ++i) runtime->minor();
    return runtime;
  };
  run(1);
  const auto second = run(2);
  run(3);
  const auto lines_in = [&](const char* name) {
    const std::string text = folder.read(name);
    return std::count(text.begin(), text.end(), '\n');
  };
  EXPECT_EQ(lines_in("log.txt"), 1);
  EXPECT_EQ(lines_in("log.2.txt"), 2);
  EXPECT_EQ(lines_in("log.3.txt"), 3);
}

TEST(OutputFiles, ARedirectedStreamKeepsAllThatIsWrittenToIt) {
  testing::internal::CaptureStderr();
  std::fputs("before\n", stderr);
  Runtime{"log=/dev/stderr,stats"}.allocate_garbage(mib + kib);
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              testing::ContainsRegex("^before\n.*#1 .*productivity"));
}

}  // namespace
}  // namespace thunkery::test
