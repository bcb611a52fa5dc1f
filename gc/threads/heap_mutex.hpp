// The lock on a heap's tables.
#pragma once

#include <mutex>
#include "thunkery/variant.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// Recursive, because a collection holds it throughout and uses the tables as a mutator does.
using HeapMutex = std::recursive_mutex;

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
