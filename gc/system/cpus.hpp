// How many processors the process may use.
#pragma once

#include <cstddef>

#include "thunkery/variant.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// The calling thread's affinity, within the quota that the process's cgroups had at first call.
std::size_t usable_cpus() noexcept;

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
