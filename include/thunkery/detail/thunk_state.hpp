// A thunk's header never changes, so it keeps its size and its name. Its progress is in the word
// after the header, which one store or one compare-and-swap moves on:
//
//   0                          not started
//   the address of a stack     a blackhole: that stack is evaluating it
//   an evaluated value         its result
//   a pointer with no tag      whatever that closure gives
#pragma once

#include "thunkery/detail/atomic_slot.hpp"
#include "thunkery/detail/chunk_map.hpp"
#include "thunkery/value.hpp"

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
