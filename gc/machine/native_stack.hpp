// How much of the calling thread's own stack is left.
#pragma once

#include "thunkery/variant.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// Whether less is left than a collection and a throw may need: a quarter of the stack, or
/// 256 KiB if that is less. False on a stack that the thread did not start with.
bool native_stack_is_nearly_full();

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
