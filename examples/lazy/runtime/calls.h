// Going from one piece of generated code to another.
#pragma once

#include <thunkery/thunkery.h>

/// Call this from the C function that starts the trampoline.
void lazy_limit_native_stack(void);
extern uintptr_t lazy_native_stack_limit;

/// A known call is a plain C call, so a loop of them might never return to the trampoline. It has
/// to if the timer has zeroed the heap limit, or if the C compiler has not made them tail calls.
/// Every loop has a call in it, so each function starts with this check, and nothing else polls.
THK_INLINE bool lazy_must_bounce(thk_mutator* m) {
  return THK_UNLIKELY(thk_poll_is_due(m) ||
                      (uintptr_t)__builtin_frame_address(0) < lazy_native_stack_limit);
}

/// Polls, and gives the step that starts the call again.
THK_COLD thk_step lazy_bounce(thk_mutator* m, thk_value function, thk_value* arguments,
                              size_t count);

/// The step that evaluates a thunk, which the last safe point may have replaced by its value.
static inline thk_step lazy_enter(thk_mutator* m, thk_value thunk) {
  return THK_UNLIKELY(thk_is_evaluated(thunk)) ? thk_step_to(thk_entry(thk_info_at(m->sp)), thunk)
                                               : thk_enter(thunk);
}
