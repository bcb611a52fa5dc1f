// Each feature from C. in_cpp.cpp has the same, in the same order. A call that fails ends the
// process, and the roots that are left end with the mutator.
#include <stdlib.h>

#include "micro/features/features.h"

#define FEATURE(name) void name##_in_c(thk_mutator* mutator, size_t n, thk_timer* timer)

/// Times `replace`, which reads `i`, round a ring of `n` once that is full.
#define GO_ROUND(replace)                          \
  do {                                             \
    for (size_t i = 0; i < n; ++i) replace;        \
    size_t i = 0;                                  \
    REPEAT(timer) i = next_in_ring(i, n), replace; \
  } while (false)

typedef struct {
  thk_int head;
  thk_value tail;
} Link;
THK_CONSTRUCTOR(Link, 0, tail);
THK_TABLE(Link);

static thk_value zero(void) { return thk_integer(0); }

static void* zeros(size_t count, size_t bytes) {
  void* memory = calloc(count, bytes);
  if (memory == NULL) abort();
  return memory;
}

static thk_value* copies_of(thk_value value, size_t n) {
  thk_value* values = zeros(n, sizeof value);
  for (size_t i = 0; i < n; ++i) values[i] = value;
  return values;
}

static inline thk_value new_cell(thk_mutator* mutator) {
  (void)THK_RESERVE_INTERRUPTIBLY(mutator, THK_BYTES(Link));
  return THK_PUT(mutator, Link, 1, zero());
}

static inline thk_value list_of(thk_mutator* mutator, size_t n) {
  thk_value list = zero();
  for (; n != 0; --n) list = THK_MAKE(mutator, Link, (thk_int)n, list);
  return list;
}

static thk_root keep_as_old(thk_mutator* mutator, thk_value value) {
  const thk_root root = thk_root_push(mutator, value);
  thk_collect(mutator, THK_MINOR);
  thk_collect(mutator, THK_MINOR);
  return root;
}

static inline thk_value array_of(thk_mutator* mutator, size_t n) {
  return thk_make_array(mutator, n, zero(), THK_MOVABLE);
}

static inline void set(thk_mutator* mutator, thk_root array, size_t i, thk_value value) {
  thk_store(mutator, thk_root_get(array), thk_elements(thk_root_get(array)) + i, value);
}

static thk_info table_of(size_t n) {
  const thk_table_spec spec = {.name = "Block", .payload_words = n, .values = n};
  return thk_make_table(&spec);
}

FEATURE(list) { REPEAT(timer) list_of(mutator, n); }

FEATURE(run_time_table) {
  const thk_info info = table_of(n);
  thk_value* fields = copies_of(zero(), n);
  REPEAT(timer) thk_make_closure(mutator, info, fields, n, NULL, 0, THK_MOVABLE);
  free(fields);
}

FEATURE(blank) {
  const thk_info info = table_of(n);
  REPEAT(timer) {
    thk_blank blank;
    if (!thk_try_make_blank(mutator, info, n, &blank)) blank = thk_make_blank(mutator, info, n);
    for (size_t i = 0; i < n; ++i) blank.fields[i] = zero();
  }
}

FEATURE(array) { REPEAT(timer) array_of(mutator, n); }

FEATURE(array_store) {
  const thk_root old = keep_as_old(mutator, array_of(mutator, n));
  const thk_value young = new_cell(mutator);
  size_t index = 0;
  REPEAT(timer) set(mutator, old, index = (index + 7919) & (n - 1), young);
}

FEATURE(array_fill) {
  const thk_root old = keep_as_old(mutator, array_of(mutator, n));
  const thk_value young = new_cell(mutator);
  REPEAT(timer) thk_fill(mutator, thk_root_get(old), 0, n, young);
}

FEATURE(array_copy) {
  const thk_root old = keep_as_old(mutator, array_of(mutator, n));
  thk_value* source = copies_of(new_cell(mutator), n);
  REPEAT(timer) thk_copy(mutator, thk_root_get(old), 0, source, n);
  free(source);
}

FEATURE(pinned_bytes) { REPEAT(timer) thk_make_bytes(mutator, NULL, n, THK_PINNED); }

__attribute__((noinline)) static void nest_roots(thk_mutator* mutator, size_t depth) {
  const thk_root root = thk_root_push(mutator, zero());
  if (after_a_turn(depth) != 0) nest_roots(mutator, depth - 1);
  thk_root_pop(mutator, root);
}

FEATURE(root) { REPEAT(timer) nest_roots(mutator, n); }

/// Holds new cells with `create`, and lets go of all but the latest `n` with `destroy`.
#define HOLD_NEW_CELLS(create, destroy)                         \
  thk_heap* heap = thk_heap_of(mutator);                        \
  void** held = zeros(n, sizeof(void*));                        \
  GO_ROUND((held[i] != NULL ? (void)destroy(held[i]) : (void)0, \
            held[i] = create(heap, new_cell(mutator))));        \
  for (size_t i = 0; i < n; ++i) destroy(held[i]);              \
  free(held)

FEATURE(handle) { HOLD_NEW_CELLS(thk_handle_create, thk_handle_destroy); }

FEATURE(shared_handle) {
  use_on_another_thread(mutator);
  handle_in_c(mutator, n, timer);
}

FEATURE(pinning) { HOLD_NEW_CELLS(thk_pin_create, thk_pin_destroy); }

FEATURE(stable_pointer) { HOLD_NEW_CELLS(thk_stable_create, thk_stable_free); }

typedef thk_value Watch(thk_mutator* mutator, thk_value key, thk_value context);

THK_INLINE void watch_one(thk_mutator* mutator, thk_root kept, size_t i, Watch* watch,
                          thk_value context) {
  const thk_value key = new_cell(mutator);
  set(mutator, kept, 2 * i, key);
  set(mutator, kept, 2 * i + 1, watch(mutator, key, context));
}

/// Calls `watch` on new keys, and keeps the latest `n` and their results. `context` must not move.
THK_INLINE void watch_new_cells(thk_mutator* mutator, size_t n, thk_timer* timer, Watch* watch,
                                thk_value context) {
  const thk_root kept = thk_root_push(mutator, array_of(mutator, 2 * n));
  GO_ROUND(watch_one(mutator, kept, i, watch, context));
}

#define WATCH(name)                                                     \
  static thk_value name(thk_mutator* mutator, THK_UNUSED thk_value key, \
                        THK_UNUSED thk_value context)

WATCH(weak_to) { return thk_make_ephemeron(mutator, key, key); }

FEATURE(ephemeron) { watch_new_cells(mutator, n, timer, weak_to, zero()); }

THK_NO_FIELDS(Ignore);
THK_FUNCTION(Ignore, 1);
THK_ENTRY(Ignore, mutator, self) {
  const thk_value key = thk_pop_arguments(mutator, 1)[0];
  return thk_return(mutator, key);
}

WATCH(finalize) { return thk_integer(thk_add_finalizer(mutator, key, context)); }

FEATURE(finalizer) { watch_new_cells(mutator, n, timer, finalize, THK_STATIC(Ignore)); }

static void release_nothing(THK_UNUSED void* data) {}

WATCH(new_resource) { return thk_make_resource(mutator, NULL, 64, release_nothing); }

FEATURE(resource) { watch_new_cells(mutator, n, timer, new_resource, zero()); }

WATCH(identify) { return thk_integer(thk_identity(mutator, key) != 0); }

FEATURE(first_identity) { watch_new_cells(mutator, n, timer, identify, zero()); }

THK_NO_FIELDS(Increment);
THK_FRAME(Increment);
THK_ENTRY(Increment, mutator, value) {
  THK_POP(mutator, Increment);
  return thk_return(mutator, thk_integer(thk_as_integer(value) + 1));
}

typedef struct {
  thk_value inner;
} Successor;
THK_THUNK(Successor, inner);
THK_THUNK_ENTRY(Successor, mutator, self) {
  thk_value inner = self.inner;
  (void)THK_RESERVE_STACK(mutator, THK_BYTES(Increment), inner);
  THK_PUT_FRAME(mutator, Increment);
  return thk_evaluate(mutator, inner);
}

FEATURE(thunk) {
  REPEAT(timer) {
    thk_value chain = zero();
    for (size_t i = 0; i < n; ++i) chain = THK_MAKE(mutator, Successor, chain);
    thk_force(mutator, chain);
  }
}

THK_NO_FIELDS(CountDown);
THK_FUNCTION(CountDown, 2);
THK_ENTRY(CountDown, mutator, self) {
  const thk_value* arguments = thk_pop_arguments(mutator, 2);
  const thk_value function = arguments[0];
  const thk_int n = thk_as_integer(arguments[1]);
  if (n == 0) return thk_return(mutator, zero());
  return THK_CALL(mutator, function, function, thk_integer(n - 1));
}

FEATURE(tail_call) {
  thk_value arguments[] = {THK_STATIC(CountDown), thk_integer((thk_int)n - 1)};
  REPEAT(timer) thk_apply(mutator, arguments[0], arguments, 2);
}

static thk_step raise_through(thk_mutator* mutator, void* frames) {
  THK_PUSH(mutator, Increment);
  thk_push_try(mutator);
  for (size_t i = *(size_t*)frames; i != 0; --i) THK_PUSH(mutator, Increment);
  return thk_raise(mutator, zero());
}

FEATURE(exception) { REPEAT(timer) thk_run(mutator, raise_through, &n); }

THK_NO_FIELDS(Echo);
THK_FRAME(Echo);
THK_ENTRY(Echo, mutator, value) {
  THK_POP(mutator, Echo);
  (void)THK_RESERVE_STACK(mutator, THK_BYTES(Echo), value);
  THK_PUT_FRAME(mutator, Echo);
  return thk_suspend(mutator, value);
}

THK_NO_FIELDS(StartEcho);
THK_FUNCTION(StartEcho, 1);
THK_ENTRY(StartEcho, mutator, self) {
  thk_value value = thk_pop_arguments(mutator, 1)[0];
  (void)THK_RESERVE_STACK(mutator, THK_BYTES(Echo), value);
  THK_PUT_FRAME(mutator, Echo);
  return thk_return(mutator, value);
}

static inline void resume_at(thk_mutator* mutator, thk_root stacks, size_t i) {
  thk_resume(mutator, thk_elements(thk_root_get(stacks))[i], zero());
}

FEATURE(new_stack) {
  const thk_value start = THK_STATIC(StartEcho);
  const thk_root stacks = thk_root_push(mutator, array_of(mutator, n));
  GO_ROUND(
      (set(mutator, stacks, i, thk_make_stack(mutator, start)), resume_at(mutator, stacks, i)));
}

FEATURE(stack_switch) {
  const thk_value start = THK_STATIC(StartEcho);
  const thk_root stacks = thk_root_push(mutator, array_of(mutator, n));
  for (size_t i = 0; i < n; ++i) set(mutator, stacks, i, thk_make_stack(mutator, start));
  GO_ROUND(resume_at(mutator, stacks, i));
}

THK_INLINE void on_big_integers(thk_mutator* mutator, size_t digits, thk_timer* timer,
                                thk_value (*operation)(thk_mutator*, thk_value, thk_value)) {
  char* text = memset(zeros(digits, 1), '7', digits);
  const thk_root a = thk_root_push(mutator, thk_big_parse(mutator, text, digits, 10));
  const thk_root b = thk_root_push(mutator, thk_big_parse(mutator, text, digits * 3 / 4, 10));
  free(text);
  REPEAT(timer) operation(mutator, thk_root_get(a), thk_root_get(b));
}

static thk_value add(thk_mutator* mutator, thk_value a, thk_value b) {
  return thk_big_add(mutator, a, b);
}
static thk_value multiply(thk_mutator* mutator, thk_value a, thk_value b) {
  return thk_big_multiply(mutator, a, b);
}
static thk_value divide(thk_mutator* mutator, thk_value a, thk_value b) {
  return thk_big_divide(mutator, a, b, THK_QUOT);
}

FEATURE(big_add) { on_big_integers(mutator, n, timer, add); }

FEATURE(big_multiply) { on_big_integers(mutator, n, timer, multiply); }

FEATURE(big_divide) { on_big_integers(mutator, n, timer, divide); }

FEATURE(foreign_call_out) {
  keep_as_old(mutator, list_of(mutator, n));
  int (*volatile function)(int) = abs;
  REPEAT(timer) {
    thk_leave(mutator);
    function(1);
    thk_reenter(mutator);
  }
}

FEATURE(callback) {
  keep_as_old(mutator, list_of(mutator, n));
  thk_heap* heap = thk_heap_of(mutator);
  thk_leave(mutator);
  REPEAT(timer) thk_callback_destroy(thk_callback_create(heap));
  thk_reenter(mutator);
}

FEATURE(minor_collection) {
  keep_as_old(mutator, list_of(mutator, n));
  REPEAT(timer) thk_collect(mutator, THK_MINOR);
}

FEATURE(major_collection) {
  keep_as_old(mutator, list_of(mutator, n));
  REPEAT(timer) thk_collect(mutator, THK_MAJOR);
}

FEATURE(verifier) {
  keep_as_old(mutator, list_of(mutator, n));
  REPEAT(timer) {
    if (!thk_verify(thk_heap_of(mutator), NULL, NULL)) abort();
  }
}
