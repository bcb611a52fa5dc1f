// Safe points: the calls during which the collector may run. They are those that allocate, push a
// frame, run code, poll or collect. Each keeps its own arguments alive.
#pragma once

#include "thunkery/c/each.h"
#include "thunkery/c/error.h"

THK_BEGIN_DECLARATIONS

/// Gives the result of `call`, and keeps some variables alive and up to date across it:
///
///   array = THK_KEEPING(mutator, thk_make_array(mutator, 10, thk_integer(0), THK_MOVABLE), rest);
///
/// In C the call may be void, and the result is then true.
#define THK_KEEPING(mutator, call, ...) THK_KEEPING_REST(mutator, call, ~, __VA_ARGS__)

/// One check for several closures, which THK_PUT then makes without a safe point:
///
///   if (!THK_RESERVE(mutator, 2 * THK_BYTES(Cons), a, b)) return thk_failed_value();
///
/// The variables after the size, if any, are kept. They stay in registers unless the check fails.
/// The room is at most THK_MAX_SMALL_SIZE, and lasts until the next safe point.
#define THK_RESERVE(mutator, ...) THK_CHECK_HEAP(mutator, false, __VA_ARGS__)
/// The same, and it may do what thk_poll() does.
#define THK_RESERVE_INTERRUPTIBLY(mutator, ...) THK_CHECK_HEAP(mutator, true, __VA_ARGS__)

/// The same for the frames of THK_PUT_FRAME.
#define THK_RESERVE_STACK(mutator, ...)                                                 \
  (THK_LIKELY(thk_frame_fits(mutator, THK_FIRST(__VA_ARGS__))) ||                       \
   THK_KEEPING_REST(mutator, thk_reserve_stack_slowly(mutator, THK_FIRST(__VA_ARGS__)), \
                    __VA_ARGS__))

/// thk_poll(), with variables to keep.
#define THK_POLL(mutator, ...)              \
  (THK_LIKELY(!thk_poll_is_due(mutator)) || \
   THK_KEEPING(mutator, thk_poll_slowly(mutator), __VA_ARGS__))

// What a check calls when it fails. Assembly calls them too.
THK_COLD bool thk_reserve_slowly(thk_mutator* mutator, size_t bytes, bool is_interruptible);
THK_COLD bool thk_reserve_stack_slowly(thk_mutator* mutator, size_t bytes);
THK_COLD bool thk_poll_slowly(thk_mutator* mutator);

/// Runs the handlers and finalizers that are due.
THK_INLINE bool thk_poll(thk_mutator* mutator) {
  return THK_LIKELY(!thk_poll_is_due(mutator)) || thk_poll_slowly(mutator);
}

#define THK_CHECK_HEAP(mutator, is_interruptible, ...)                                           \
  (THK_LIKELY(thk_has_room(mutator, (mutator)->hp, THK_FIRST(__VA_ARGS__), is_interruptible)) || \
   THK_KEEPING_REST(mutator,                                                                     \
                    thk_reserve_slowly(mutator, THK_FIRST(__VA_ARGS__), is_interruptible),       \
                    __VA_ARGS__))

#ifdef __cplusplus
#define THK_DEFINE_RESULT(name, call) const auto name = call
#else
#define THK_DEFINE_RESULT(name, call)             \
  const __auto_type name = __builtin_choose_expr( \
      __builtin_types_compatible_p(__typeof__(call), void), ((void)(call), true), call)
#endif

#define THK_SPILL(next, variable) *next++ = variable;
#define THK_RELOAD(next, variable) variable = *next++;
#define THK_KEEPING_REST(mutator, call, ...)                                               \
  __extension__({                                                                          \
    thk_value thk_spilled[THK_COUNT(__VA_ARGS__) + 1];                                     \
    thk_value* thk_next = thk_spilled;                                                     \
    THK_EACH(THK_SPILL, thk_next, __VA_ARGS__)                                             \
    thk_kept thk_these;                                                                    \
    thk_begin_keeping(mutator, &thk_these, thk_spilled, (size_t)(thk_next - thk_spilled)); \
    THK_DEFINE_RESULT(thk_result, call);                                                   \
    thk_end_keeping(mutator, &thk_these);                                                  \
    thk_next = thk_spilled;                                                                \
    THK_EACH(THK_RELOAD, thk_next, __VA_ARGS__)                                            \
    thk_result;                                                                            \
  })

THK_END_DECLARATIONS
