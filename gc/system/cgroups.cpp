#include "gc/system/cgroups.hpp"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <vector>

#include "gc/system/kernel_file.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {
namespace {

namespace fs = std::filesystem;
using GroupLimit = std::optional<std::uint64_t>;

/// Version 2 has both numbers in one file, and says "max" for no quota. Version 1 says -1.
GroupLimit quota_of(const fs::path& group) {
  long long quota = 0;
  long long period = 0;
  if (!(kernel_file(group / "cpu.max") >> quota >> period)) {
    kernel_file(group / "cpu.cfs_quota_us") >> quota;
    kernel_file(group / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<std::uint64_t>(std::max(quota / period, 1LL));
}

/// Version 2 says "max" for no limit. Version 1 has a number that no machine reaches.
GroupLimit memory_of(const fs::path& group) {
  GroupLimit least;
  // Over memory.high the process is not ended, but with no swap it all but stops.
  for (const char* file : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
    if (std::uint64_t bytes = 0; kernel_file(group / file) >> bytes)
      least = std::min(bytes, least.value_or(bytes));
  }
  return least;
}

GroupLimit tightest_of(const fs::path& root, const char* controller,
                       GroupLimit limit_of(const fs::path& group)) {
  GroupLimit tightest;
  std::ifstream memberships{root / "proc/self/cgroup"};
  for (std::string line; std::getline(memberships, line);) {
    // The number of the hierarchy, its controllers if it is of version 1, and the group.
    const std::vector<std::string> parts = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (parts.size() != 3) continue;
    const std::vector<std::string> controllers = absl::StrSplit(parts[1], ',');
    if (!parts[1].empty() && std::count(controllers.begin(), controllers.end(), controller) == 0)
      continue;
    // The directory of several may name them in another order, but each has a link to it.
    const fs::path hierarchy = root / "sys/fs/cgroup" / (parts[1].empty() ? "" : controller);
    for (fs::path group = fs::path{parts[2]}.relative_path();; group = group.parent_path()) {
      if (const GroupLimit limit = limit_of(hierarchy / group)) {
        tightest = std::min(*limit, tightest.value_or(*limit));
      }
      if (group.empty()) break;
    }
  }
  return tightest;
}

}  // namespace

GroupLimit cgroup_cpu_quota(const fs::path& root) { return tightest_of(root, "cpu", quota_of); }
GroupLimit cgroup_memory_limit(const fs::path& root) {
  return tightest_of(root, "memory", memory_of);
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
