// How many processors the process may use.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include "thunkery/variant.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// The calling thread's affinity, within the quota that the process's cgroups had at first call.
std::size_t usable_cpus() noexcept;

/// The tightest CPU quota of the cgroups around the process, in whole processors. `root` is "/"
/// except in tests.
std::optional<std::size_t> cgroup_cpu_quota(const std::filesystem::path& root);

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
