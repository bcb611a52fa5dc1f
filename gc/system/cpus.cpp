#include "gc/system/cpus.hpp"

#include <sched.h>

#include <algorithm>
#include <array>

#include "gc/system/cgroups.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

std::size_t usable_cpus() noexcept try {
  // The kernel refuses a set that is smaller than its own, which has at most 8192 processors.
  std::array<cpu_set_t, 8192 / CPU_SETSIZE> allowed;
  if (sched_getaffinity(0, sizeof allowed, allowed.data()) != 0) return 1;
  const auto count = static_cast<unsigned>(CPU_COUNT_S(sizeof allowed, allowed.data()));
  static const std::optional<std::uint64_t> quota = cgroup_cpu_quota("/");
  return quota && *quota < count ? static_cast<unsigned>(*quota) : count;
} catch (const std::bad_alloc&) {
  return 1;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
