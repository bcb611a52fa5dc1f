#include "gc/system/cpus.hpp"

#include <sched.h>

#include <algorithm>
#include <array>

#include "closures/process/locks.hpp"
#include "closures/process/uncancellable.hpp"
#include "gc/system/cgroups.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

std::size_t usable_cpus() noexcept try {
  // The kernel refuses a set that is smaller than its own, which has at most 8192 processors.
  std::array<cpu_set_t, 8192 / CPU_SETSIZE> allowed;
  if (sched_getaffinity(0, sizeof allowed, allowed.data()) != 0) return 1;
  const auto count = static_cast<unsigned>(CPU_COUNT_S(sizeof allowed, allowed.data()));
  static constinit std::uint64_t quota = 0;
  const auto lock = hold(ProcessLock::system_limits);
  const Uncancellable uncancellable;
  if (quota == 0) quota = cgroup_cpu_quota("/").value_or(UINT64_MAX);
  return static_cast<std::size_t>(std::min<std::uint64_t>(quota, count));
} catch (const std::bad_alloc&) {
  return 1;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
