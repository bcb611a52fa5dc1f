// The loop that runs steps, and the step that returns a value.
#pragma once

#include <concepts>
#include <type_traits>

#include "thunkery/detail/thunk_state.hpp"
#include "thunkery/stack.hpp"
#include "thunkery/store.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

namespace detail {

/// Under the frames that compute a thunk's value.
/// Invariant [blackhole-owner]: a thunk is a blackhole exactly while its owner has such a frame.
struct UpdateFrame : Frame {
  Value thunk;
  static Code entry;
};

Value run_from(Mutator& mutator, Step (*start)(void* context), void* context);

}  // namespace detail

/// The step that returns `value` to the top frame. If that is a thunk's, the thunk is updated now.
[[gnu::always_inline]] inline Step return_value(Mutator& mutator, Value value) {
  return detail::from_c(thk_return_step(&mutator.registers(), value));
}

/// The step that enters a closure whose type has entry code. The code is given the closure.
inline Step enter(Value closure) { return detail::from_c(thk_enter(closure)); }

/// The trampoline. Calls `start`, which pushes any frames and gives the first step, then runs
/// steps until a value is returned past those frames. Depth is bounded by memory alone. Values
/// that the caller needs afterwards must be in roots. An exception that no handler frame takes
/// passes through and drops the frames. Entry code may call this again, and gets StackOverflow if
/// the native stack is nearly full.
Value run(Mutator& mutator, std::invocable auto start) {
  const auto invoke = [](void* context) -> Step {
    return (*static_cast<decltype(start)*>(context))();
  };
  return detail::run_from(mutator, invoke, &start);
}

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop
