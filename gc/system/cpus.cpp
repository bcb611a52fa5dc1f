#include "gc/system/cpus.hpp"

#include <sched.h>

#include <algorithm>

#include "gc/system/cgroups.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

std::size_t usable_cpus() noexcept try {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return 1;
  const auto count = static_cast<unsigned>(CPU_COUNT(&allowed));
  static const std::optional<std::uint64_t> quota = cgroup_cpu_quota("/");
  return quota && *quota < count ? static_cast<unsigned>(*quota) : count;
} catch (const std::bad_alloc&) {
  return 1;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
