#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <memory>
#include <optional>

#include "tests/support/child.hpp"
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

/// As a heap of another process would find it.
bool is_claimed(const std::string& path) {
  const int file = open(path.c_str(), O_RDONLY);
  EXPECT_GE(file, 0);
  const bool is_locked = flock(file, LOCK_EX | LOCK_NB) != 0;
  close(file);
  return is_locked;
}

TEST(OutputFiles, AForkedChildNeitherEndsNorProlongsItsParentsClaim) {
  if (is_emulated) GTEST_SKIP() << "qemu cannot fork a process that has had threads";
  const Folder folder;
  std::optional<Runtime> runtime{std::in_place, folder.option("log", "log")};
  in_a_child([&] { runtime.reset(); });
  EXPECT_TRUE(is_claimed(folder.path("log")));

  std::array<int, 2> pipe_ends{};
  ASSERT_EQ(pipe(pipe_ends.data()), 0);
  char byte = 0;
  const auto linger = [&] { EXPECT_EQ(read(pipe_ends[0], &byte, 1), 1); };
  in_a_child(linger, [&] {
    runtime.reset();
    EXPECT_FALSE(is_claimed(folder.path("log")));
    EXPECT_EQ(write(pipe_ends[1], &byte, 1), 1);
  });
  for (const int end : pipe_ends) close(end);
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
