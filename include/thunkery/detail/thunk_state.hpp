// Reading a thunk's state, which core/machine.h describes.
#pragma once

#include "thunkery/detail/atomic_slot.hpp"
#include "thunkery/detail/chunk_map.hpp"
#include "thunkery/value.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT::detail {

inline constexpr Value unevaluated = Value::from_bits(0);

inline Value& thunk_state(Address thunk) { return *pointer_to<Value>(thunk + word_size); }

/// For a mutator, which may be racing another. A collector reads thunk_state().
inline Value load_state(Value thunk) { return load_acquire(thunk_state(thunk.bits())); }

inline bool is_unevaluated(Value state) { return state.bits() == unevaluated.bits(); }

inline bool is_blackhole(Value state) {
  return !state.is_evaluated() && has(state_of(state.bits()), BlockState::stacks);
}

/// Whether the thunk stands for the value in its state.
inline bool is_indirection(Value state) { return !is_unevaluated(state) && !is_blackhole(state); }

}  // namespace thunkery::inline THUNKERY_VARIANT::detail
#pragma GCC visibility pop
