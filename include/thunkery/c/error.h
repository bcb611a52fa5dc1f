// How calls fail. No C++ exception ever reaches C.
//
// A call that fails returns zeros: false, a null pointer, or a value, step, root or info pointer
// that is all zeros. The thread keeps the error until its next one. The heap is intact, and every
// root is current. Entry code passes a failure on, as an exception, by returning a failed step.
#pragma once

#include "thunkery/core/machine.h"

THK_BEGIN_DECLARATIONS

typedef enum thk_error {
  THK_NO_ERROR,
  /// The heap has no room, or the system has refused memory.
  THK_HEAP_EXHAUSTED,
  /// A value was raised, and no handler frame took it.
  THK_RAISED,
  THK_INVALID_ARGUMENT,
  THK_OUT_OF_RANGE,
  THK_TOO_LONG,
  THK_DIVISION_BY_ZERO,
  /// The call was made at a time, or on a thing, that does not allow it.
  THK_MISUSE,
  THK_OTHER_ERROR,
  /// A finalizer has forced a thunk that the interrupted code is evaluating. It must pass this on,
  /// and starts again once that thunk has its value.
  THK_FINALIZER_MUST_WAIT
} thk_error;

THK_CONSTEXPR bool thk_failed(thk_value value) { return value.bits == 0; }
THK_CONSTEXPR thk_value thk_failed_value(void) { return thk_from_bits(0); }
// NOLINTNEXTLINE(modernize-use-nullptr)
THK_INLINE thk_step thk_failed_step(void) { return thk_step_to(NULL, thk_failed_value()); }

thk_error thk_last_error(void);
/// It lasts until the next error.
const char* thk_error_message(void);
/// After THK_RAISED; otherwise the immediate 0. It is a root until the error is cleared or
/// replaced.
thk_value thk_raised_value(void);
void thk_clear_error(void);

/// Makes raising `exception` the thread's error, for a handler or a hand-written thunk that is
/// about to fail. Gives a failed value. If `exception` is one, its error stays.
thk_value thk_throw(thk_mutator* mutator, thk_value exception);

/// Has each call on this thread that fails call `handler` before it returns, so that a program need
/// not test every result. The handler may exit. It may longjmp out of the call that failed, but
/// out of no other call of the library's: see thk_unwind_to(). Null removes it.
void thk_set_error_handler(void (*handler)(void* data), void* data);

/// A handler that prints the error and exits with status 1. For THK_FINALIZER_MUST_WAIT it unwinds
/// the finalizer instead, for which the C code needs unwind tables.
void thk_exit_on_error(void* data);

THK_END_DECLARATIONS
