// Numbers that stand for closures, for hash tables whose keys move.
#pragma once

#include <cstdint>

#include "thunkery/mutator.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

/// A number that stays the same for the life of a closure, and that no other value in the heap
/// ever has. It does not keep the closure alive, and this never collects. The low bits are not
/// random, so hash it. Throws std::invalid_argument for a thunk that has no value yet, and
/// HeapExhausted if a new number would take the heap past its limit.
std::uint64_t identity(Mutator& mutator, Value value);

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop
