// The limits that the cgroups around the process set, of either version.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "thunkery/variant.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

// Each is the tightest of any enclosing group. `root` is "/" except in tests.

/// In whole processors.
std::optional<std::uint64_t> cgroup_cpu_quota(const std::filesystem::path& root);
/// In bytes.
std::optional<std::uint64_t> cgroup_memory_limit(const std::filesystem::path& root);

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
