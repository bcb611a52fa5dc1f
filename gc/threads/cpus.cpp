#include "gc/threads/cpus.hpp"
#include <absl/strings/str_split.h>
#include <sched.h>
#include <algorithm>
#include <fstream>
#include <string>
#include <vector>

namespace thunkery::inline THUNKERY_VARIANT::gc {

namespace {

namespace fs = std::filesystem;

/// Version 2 has both numbers in one file, and says "max" for no quota. Version 1 says -1.
std::optional<std::size_t> quota_of(const fs::path& group) {
  long long quota = 0;
  long long period = 0;
  if (!(std::ifstream{group / "cpu.max"} >> quota >> period)) {
    std::ifstream{group / "cpu.cfs_quota_us"} >> quota;
    std::ifstream{group / "cpu.cfs_period_us"} >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<std::size_t>(std::max(quota / period, 1LL));
}

}  // namespace

std::optional<std::size_t> cgroup_cpu_quota(const fs::path& root) {
  std::optional<std::size_t> tightest;
  std::ifstream memberships{root / "proc/self/cgroup"};
  for (std::string line; std::getline(memberships, line);) {
    // The number of the hierarchy, its controllers if it is of version 1, and the group.
    const std::vector<std::string> parts = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (parts.size() != 3) continue;
    const fs::path hierarchy = root / "sys/fs/cgroup" / parts[1];
    for (fs::path group = fs::path{parts[2]}.relative_path();; group = group.parent_path()) {
      if (const auto quota = quota_of(hierarchy / group)) {
        tightest = std::min(*quota, tightest.value_or(*quota));
      }
      if (group.empty()) break;
    }
  }
  return tightest;
}

std::size_t usable_cpus() noexcept try {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return 1;
  const auto count = static_cast<std::size_t>(CPU_COUNT(&allowed));
  static const std::optional<std::size_t> quota = cgroup_cpu_quota("/");
  return std::min(count, quota.value_or(count));
} catch (const std::bad_alloc&) {
  return 1;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
