// The stack that is evaluating a thunk, and asking to be woken when it has finished.
#pragma once

#include "gc/stacks/stack_core.hpp"
#include "thunkery/detail/thunk_state.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// Null unless the value is a blackhole. The stack lasts at least until the next safe point.
inline StackCore* owner_of(Value thunk) {
  if (thunk.is_evaluated()) return nullptr;
  const Value state = detail::load_state(thunk);
  return detail::is_blackhole(state) ? &StackCore::owner_of(state) : nullptr;
}

/// Has the next change of a blackhole's state call HeapCore::wake_waiters(). False if there is
/// nothing to wait for: the thunk has moved on, or its frames are frozen for anyone to take.
///
/// An update reads the state and then writes it, with no atomic instruction. A mark that lands
/// between the two wakes nobody, so a waiter must also look again now and then.
inline bool mark_as_awaited(Value thunk) {
  if (thunk.is_evaluated()) return false;
  const auto bits = detail::atomic_bits(detail::thunk_state(thunk.bits()));
  Word state = bits.load();
  do {
    const Value blackhole = Value::from_bits(state);
    if (!detail::is_blackhole(blackhole) ||
        StackCore::owner_of(blackhole).status() == StackCore::Status::frozen) {
      return false;
    }
  } while (!bits.compare_exchange_weak(state, state | THK_AWAITED));
  return true;
}

/// Both require a blackhole of the calling thread.
inline void mark_as_interrupted(Value thunk) {
  detail::atomic_bits(detail::thunk_state(thunk.bits())).fetch_or(THK_INTERRUPTED);
}
inline bool was_interrupted(Value thunk) {
  return (detail::load_state(thunk).bits() & THK_INTERRUPTED) != 0;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
