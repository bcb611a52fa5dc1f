// Interrupts, polling, signals and callbacks. thk_leave() and thk_reenter() are in core/mutator.h.
#pragma once

#include "thunkery/c/heap.h"

THK_BEGIN_DECLARATIONS

/// Runs at a poll or an interruptible check. `count` is how many signals or collections there have
/// been, or 1. To raise, it returns false after a call that failed, such as thk_throw().
typedef bool thk_handler(thk_mutator* mutator, uint64_t count, void* data);

// A null handler removes the one that is there.
bool thk_set_interrupt_handler(thk_mutator* mutator, thk_handler* handler, void* data);
bool thk_set_collection_handler(thk_mutator* mutator, thk_handler* handler, void* data);
/// It is given the interrupted stack, and returns the one to go on with.
bool thk_set_poll_handler(thk_mutator* mutator,
                          thk_value (*handler)(thk_mutator*, thk_value interrupted, void* data),
                          void* data);

/// In allocated bytes. With 0, the poll event is never looked at.
bool thk_set_poll_frequency(thk_mutator* mutator, int64_t bytes);
int64_t thk_poll_frequency(thk_mutator* mutator);

// Any thread or signal handler may call these four.
void thk_interrupt(thk_mutator* mutator);
void thk_preempt(thk_mutator* mutator);
void thk_set_poll_event(thk_mutator* mutator, bool is_set);
bool thk_poll_event(thk_mutator* mutator);

/// Between these, no handler and no finalizer runs. They nest.
void thk_mask(thk_mutator* mutator);
void thk_unmask(thk_mutator* mutator);

/// While it exists, the signal is counted, and `handler` runs at the mutator's next poll or
/// interruptible check. Make and destroy it on the mutator's thread.
typedef struct thk_signal thk_signal;

thk_signal* thk_signal_create(thk_mutator* mutator, int signal, thk_handler* handler, void* data);
void thk_signal_destroy(thk_signal* signal);
/// Has the system send it this often; 0 stops that.
bool thk_signal_set_interval(thk_signal* signal, int64_t nanoseconds);
uint64_t thk_signal_received(const thk_signal* signal);
uint64_t thk_signal_handled(const thk_signal* signal);

/// The way in from foreign code on any thread, with that thread's mutator or a temporary one.
typedef struct thk_callback thk_callback;

thk_callback* thk_callback_create(thk_heap* heap);
thk_mutator* thk_callback_mutator(const thk_callback* callback);
void thk_callback_destroy(thk_callback* callback);

#ifdef __x86_64__
/// For a back end that keeps the limit in a register: a REG_ constant of <ucontext.h>.
typedef struct thk_register_limit thk_register_limit;

thk_register_limit* thk_register_limit_create(thk_mutator* mutator, int limit_register, int signal);
void thk_register_limit_destroy(thk_register_limit* limit);
#endif

THK_END_DECLARATIONS
