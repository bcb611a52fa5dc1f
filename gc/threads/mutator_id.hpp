// Naming a mutator that may have detached.
#pragma once

#include <cstdint>

#include "thunkery/variant.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// Counts a heap's mutators from 1. An address would not do, since the next one may be given it.
enum class MutatorId : std::uintptr_t {};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
