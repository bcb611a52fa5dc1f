// Every queue is in the heap, so threads that wait on an unreachable channel are collected with it.
// Preemption comes between steps, and never just before a switch, so nothing here needs a mask.
#include "threads.h"

#include <signal.h>

#include "data.h"

enum { time_slice_ns = 10 * 1000 * 1000 };

/// A suspended thread, with what it is sending or has received.
typedef struct {
  thk_value stack, value, next;
} Waiter;
THK_CONSTRUCTOR(Waiter, 0, stack, value, next);
THK_TABLE(Waiter);

/// A queue of waiters, which ends in an immediate. Either all are senders or none is.
typedef struct {
  thk_value first, last;
  thk_word has_senders;
} channel_0;
THK_CONSTRUCTOR(channel_0, 0, first, last);
THK_TABLE(channel_0);

/// The queue of threads that can run.
static thk_handle* ready;
/// It starts with the second thread.
static thk_signal* timer;

static thk_value none(void) { return thk_integer(0); }
static const channel_0* queue_at(thk_value queue) { return THK_AS(channel_0, queue); }
static bool is_empty(thk_value queue) { return thk_is_immediate(queue_at(queue)->first); }

static void enqueue(thk_mutator* m, thk_value queue, thk_value waiter) {
  const channel_0* ends = queue_at(queue);
  if (is_empty(queue)) {
    thk_store(m, queue, &ends->first, waiter);
  } else {
    thk_store(m, ends->last, &THK_AS(Waiter, ends->last)->next, waiter);
  }
  thk_store(m, queue, &ends->last, waiter);
}

static thk_value dequeue(thk_mutator* m, thk_value queue) {
  const channel_0* ends = queue_at(queue);
  const thk_value waiter = ends->first;
  thk_store(m, queue, &ends->first, THK_AS(Waiter, waiter)->next);
  if (is_empty(queue)) thk_store(m, queue, &ends->last, none());
  // A dead waiter that is old would otherwise have every later one promoted.
  thk_store(m, waiter, &THK_AS(Waiter, waiter)->next, none());
  return waiter;
}

static void make_ready(thk_mutator* m, thk_value stack) {
  const thk_value waiter = THK_MAKE(m, Waiter, stack, lazy_unit, none());
  enqueue(m, thk_handle_get(ready), waiter);
}

static thk_value take_next(thk_mutator* m) {
  if (is_empty(thk_handle_get(ready))) lazy_fail("deadlock: every thread is waiting");
  return THK_AS(Waiter, dequeue(m, thk_handle_get(ready)))->stack;
}

static thk_step run_next(thk_mutator* m) { return thk_switch_to(m, take_next(m), none()); }

/// Tops the stack of a thread that waits. A poll handler can resume a stack but cannot give it a
/// value, so the thread fetches its own.
typedef struct {
  thk_value waiter;
} Resume;
THK_FRAME(Resume, waiter);
THK_ENTRY(Resume, m, ignored) {
  return thk_return(m, THK_AS(Waiter, THK_POP(m, Resume).waiter)->value);
}

static thk_step wait_in(thk_mutator* m, thk_value queue, thk_value value) {
  thk_value stack = THK_KEEPING(m, thk_current_stack(m), queue, value);
  (void)THK_RESERVE(m, THK_BYTES(Waiter), queue, value, stack);
  const thk_value waiter = THK_PUT(m, Waiter, stack, value, none());
  enqueue(m, queue, waiter);
  THK_PUSH(m, Resume, waiter);
  return run_next(m);
}

/// Makes the first thread on a channel ready, and swaps `value` for its own.
static thk_step meet(thk_mutator* m, thk_value channel, thk_value value) {
  const thk_value waiter = dequeue(m, channel);
  const thk_value taken = THK_AS(Waiter, waiter)->value;
  thk_store(m, waiter, &THK_AS(Waiter, waiter)->value, value);
  enqueue(m, thk_handle_get(ready), waiter);
  return thk_return(m, taken);
}

/// A sender trades its message for a receiver's ().
static thk_step exchange(thk_mutator* m, thk_value channel, thk_value value, bool is_sender) {
  if (!lazy_is_channel(channel)) lazy_type_error("a channel", channel);
  if (!is_empty(channel) && queue_at(channel)->has_senders != is_sender) {
    return meet(m, channel, value);
  }
  // It holds no value, so it needs no barrier.
  ((channel_0*)queue_at(channel))->has_senders = is_sender;
  return wait_in(m, channel, value);
}

/// The last frame of a thread. A stack that returned would go back to the main thread, ready or
/// not, so this one is left suspended for the collector.
THK_NO_FIELDS(Finish);
THK_FRAME(Finish);
THK_ENTRY(Finish, m, result) {
  (void)THK_POP(m, Finish);
  return run_next(m);
}

typedef struct {
  thk_value action;
} Start;
THK_FUNCTION(Start, 1, action);
THK_ENTRY(Start, m, self) {
  thk_pop_arguments(m, 1);
  thk_value action = THK_AS(Start, self)->action;
  (void)THK_RESERVE_STACK(m, THK_BYTES(Finish), action);
  THK_PUT_FRAME(m, Finish);
  return THK_CALL(m, action, lazy_unit);
}

static bool on_tick(thk_mutator* m, uint64_t count, void* unused) {
  (void)count, (void)unused;
  thk_preempt(m);
  return true;
}

static thk_value on_preemption(thk_mutator* m, thk_value interrupted, void* unused) {
  (void)unused;
  make_ready(m, interrupted);
  return take_next(m);
}

/// The thread that owns the thunk was preempted, so it gets a turn before this one tries again.
static thk_step on_blackhole(thk_mutator* m, thk_value owner, void* unused) {
  (void)owner, (void)unused;
  if (!is_empty(thk_handle_get(ready))) make_ready(m, thk_current_stack(m));
  return run_next(m);
}

static thk_value make_queue(thk_mutator* m) { return THK_MAKE(m, channel_0, none(), none(), 0); }

void lazy_start_threads(thk_mutator* m) {
  ready = thk_handle_create(thk_heap_of(m), make_queue(m));
  thk_set_poll_handler(m, on_preemption, NULL);
  thk_set_wait_handler(m, on_blackhole, NULL);
}

void lazy_stop_threads(void) {
  thk_signal_destroy(timer);
  thk_handle_destroy(ready);
}

bool lazy_is_channel(thk_value value) { return THK_IS(channel_0, value); }

thk_step lazy_fork(thk_mutator* m, thk_value action, thk_value go) {
  (void)go;
  if (timer == NULL) {
    timer = thk_signal_create(m, SIGALRM, on_tick, NULL);
    thk_signal_set_interval(timer, time_slice_ns);
  }
  make_ready(m, thk_make_stack(m, THK_MAKE(m, Start, action)));
  return thk_return(m, lazy_unit);
}

thk_step lazy_yield(thk_mutator* m, thk_value go) {
  if (is_empty(thk_handle_get(ready))) return thk_return(m, go);
  return wait_in(m, thk_handle_get(ready), go);
}

thk_step lazy_new_channel(thk_mutator* m, thk_value go) {
  (void)go;
  return thk_return(m, make_queue(m));
}

thk_step lazy_send(thk_mutator* m, thk_value channel, thk_value message, thk_value go) {
  (void)go;
  return exchange(m, channel, message, true);
}

thk_step lazy_receive(thk_mutator* m, thk_value channel, thk_value go) {
  return exchange(m, channel, go, false);
}
