#include "gc/system/memory_limit.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "closures/process/locks.hpp"
#include "closures/process/uncancellable.hpp"
#include "gc/options/options.hpp"
#include "gc/system/cgroups.hpp"
#include "gc/system/kernel_file.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {
namespace {

std::uint64_t bytes_in_pages(long pages) {
  return static_cast<std::uint64_t>(pages) * static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
}

/// `column` is that of /proc/self/statm, from 1, which has what counts against the limit.
std::optional<std::uint64_t> left_under(int resource, int column) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return std::nullopt;
  std::ifstream sizes = kernel_file("/proc/self/statm");
  long mapped_pages = 0;
  for (int i = 0; i < column; ++i) sizes >> mapped_pages;
  return limit.rlim_cur - std::min<std::uint64_t>(limit.rlim_cur, bytes_in_pages(mapped_pages));
}

}  // namespace

MemoryLimit limit_within(const SystemMemory& memory) {
  MemoryLimit tightest{unlimited_bytes, "the address space"};
  const auto consider = [&](std::uint64_t bytes, const char* share_of) {
    if (bytes < tightest.bytes) tightest = {static_cast<std::size_t>(bytes), share_of};
  };
  consider(memory.physical / 5 * 4, "physical memory");
  if (memory.cgroup) consider(*memory.cgroup / 5 * 4, "the cgroup's memory limit");
  // Threads and allocators reserve far more addresses than they use.
  if (memory.unmapped) consider(*memory.unmapped / 2, "what ulimit -v leaves");
  if (memory.unmapped_data) consider(*memory.unmapped_data / 2, "what ulimit -d leaves");
  tightest.bytes = std::max(tightest.bytes, smallest_max_heap);
  return tightest;
}

MemoryLimit limit_for(const Options& options) {
  if (options.max_heap != 0) return {options.max_heap};
  // Read once, since that takes far longer than making a heap.
  static constinit std::optional<SystemMemory> fixed;
  const auto lock = hold(ProcessLock::system_limits);
  const Uncancellable uncancellable;
  if (!fixed) fixed = {bytes_in_pages(sysconf(_SC_PHYS_PAGES)), cgroup_memory_limit("/")};
  return limit_within(
      {fixed->physical, fixed->cgroup, left_under(RLIMIT_AS, 1), left_under(RLIMIT_DATA, 6)});
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
