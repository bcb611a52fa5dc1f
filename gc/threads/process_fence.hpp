// A memory fence that one thread runs on behalf of all, so that the others need none of their own.
#pragma once

#include "thunkery/variant.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// False if the system does not offer it, and until the library's static constructors have run.
bool can_fence_process() noexcept;

/// Returns once every thread of the process has passed a full fence. It takes microseconds.
/// Requires can_fence_process().
void fence_process() noexcept;

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
