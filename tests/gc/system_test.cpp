#include <unistd.h>

#include <filesystem>
#include <locale>

#include "gc/system/cgroups.hpp"
#include "gc/system/memory_limit.hpp"
#include "tests/support/files.hpp"
#include "tests/support/fixture.hpp"

namespace thunkery::test {
namespace {

class Cgroups : public testing::Test, public Folder {
 protected:
  const std::filesystem::path root = path("");
};

TEST_F(Cgroups, TheTightestCpuQuotaOfAnyEnclosingOneCounts) {
  EXPECT_EQ(gc::cgroup_cpu_quota(root), std::nullopt);
  write("proc/self/cgroup", "3:cpuset:/other\n2:cpuacct,cpu:/old\n0::/outer/inner\n");
  write("sys/fs/cgroup/outer/inner/cpu.max", "max 100000\n");
  write("sys/fs/cgroup/cpu,cpuacct/old/cpu.cfs_quota_us", "-1\n");
  write("sys/fs/cgroup/cpu,cpuacct/old/cpu.cfs_period_us", "100000\n");
  std::filesystem::create_directory_symlink("cpu,cpuacct", root / "sys/fs/cgroup/cpu");
  write("sys/fs/cgroup/cpu/other/cpu.cfs_quota_us", "100000\n");
  write("sys/fs/cgroup/cpu/other/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(gc::cgroup_cpu_quota(root), std::nullopt);
  write("sys/fs/cgroup/outer/cpu.max", "350000 100000\n");
  EXPECT_EQ(gc::cgroup_cpu_quota(root), 3U);
  write("sys/fs/cgroup/cpu,cpuacct/old/cpu.cfs_quota_us", "50000\n");
  EXPECT_EQ(gc::cgroup_cpu_quota(root), 1U);
}

TEST_F(Cgroups, SoDoesTheTightestMemoryLimit) {
  write("proc/self/cgroup", "4:memory:/old\n0::/outer/inner\n");
  write("sys/fs/cgroup/outer/inner/memory.max", "max\n");
  EXPECT_EQ(gc::cgroup_memory_limit(root), std::nullopt);
  write("sys/fs/cgroup/memory/old/memory.limit_in_bytes", "9223372036854771712\n");
  write("sys/fs/cgroup/outer/inner/memory.max", "8000000000\n");
  write("sys/fs/cgroup/outer/memory.max", "6000000000\n");
  EXPECT_EQ(gc::cgroup_memory_limit(root), 6'000'000'000U);
  write("sys/fs/cgroup/outer/memory.high", "5000000000\n");
  EXPECT_EQ(gc::cgroup_memory_limit(root), 5'000'000'000U);
  // A container is shown its own group as the top, whatever the path says.
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "5000\n");
  EXPECT_EQ(gc::cgroup_memory_limit(root), 5000U);
}

TEST_F(Cgroups, AreReadInALocaleThatGroupsDigitsWithSpaces) {
  struct French : std::numpunct<char> {
    [[nodiscard]] char do_thousands_sep() const override { return ' '; }
    [[nodiscard]] std::string do_grouping() const override { return "\3"; }
  };
  write("proc/self/cgroup", "0::/\n");
  write("sys/fs/cgroup/cpu.max", "200000 100000\n");
  const std::locale before = std::locale::global({std::locale::classic(), new French});
  const auto quota = gc::cgroup_cpu_quota(root);
  std::locale::global(before);
  EXPECT_EQ(quota, 2U);
}

TEST(DefaultLimit, IsAShareOfTheTightestThatTheSystemSets) {
  const auto expect = [](const gc::SystemMemory& memory, std::size_t bytes, const char* share_of) {
    EXPECT_EQ(gc::limit_within(memory).bytes, bytes);
    EXPECT_THAT(gc::limit_within(memory).share_of, HasSubstr(share_of));
  };
  expect({1000 * mib}, 800 * mib, "physical");
  expect({1000 * mib, UINT64_MAX, UINT64_MAX}, 800 * mib, "physical");
  expect({1000 * mib, 100 * mib, 200 * mib}, 80 * mib, "cgroup");
  expect({1000 * mib, 100 * mib, 100 * mib}, 50 * mib, "ulimit");
  expect({1000 * mib, {}, 0}, 4 * mib, "ulimit");
}

TEST(DefaultLimit, GivesWayToMaxHeap) {
  EXPECT_EQ(Runtime{"max-heap=8M"}.statistics().max_footprint_bytes, 8 * mib);
  EXPECT_LT(
      Runtime{""}.statistics().max_footprint_bytes / static_cast<std::uint64_t>(getpagesize()),
      static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)));
}

}  // namespace
}  // namespace thunkery::test
