#include "gc/system/memory_limit.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "gc/options.hpp"
#include "gc/system/cgroups.hpp"
#include "gc/system/kernel_file.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {
namespace {

std::uint64_t bytes_in_pages(long pages) {
  return static_cast<std::uint64_t>(pages) * static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
}

std::optional<std::uint64_t> unmapped_address_space() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return std::nullopt;
  long mapped_pages = 0;
  kernel_file("/proc/self/statm") >> mapped_pages;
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
  tightest.bytes = std::max(tightest.bytes, smallest_max_heap);
  return tightest;
}

MemoryLimit limit_for(const Options& options) {
  if (options.max_heap != 0) return {options.max_heap};
  // Read once, since that takes far longer than making a heap.
  static const SystemMemory fixed{bytes_in_pages(sysconf(_SC_PHYS_PAGES)),
                                  cgroup_memory_limit("/")};
  return limit_within({fixed.physical, fixed.cgroup, unmapped_address_space()});
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
