// The features that are timed from both languages. Each has a function in_cpp::NAME, and a twin
// NAME_in_c that does the same work.
#pragma once

#include "thunkery/thunkery.h"

THK_BEGIN_DECLARATIONS

/// X(name, what is timed, small n, large n, whether the time is divided by n)
// clang-format off
#define FEATURES(X) \
  X(list, "allocate a list of n cells; each", 10, 1000000, true) \
  X(run_time_table, "allocate n fields from a run-time table", 2, 100, false) \
  X(blank, "the same, filled in place", 2, 100, false) \
  X(array, "allocate an array of n; each element", 4, 1000000, true) \
  X(array_store, "store a young value in an old array of n", 16, 1 << 24, false) \
  X(array_fill, "fill that array; each element", 16, 1000000, true) \
  X(array_copy, "copy into it; each element", 16, 1000000, true) \
  X(pinned_bytes, "allocate n pinned bytes", 16, 4096, false) \
  X(root, "a root in each of n nested calls; each", 1, 10000, true) \
  X(handle, "a handle, with the latest n alive", 10, 1000000, false) \
  X(shared_handle, "the same, once a second thread has used the heap", 10, 1000000, false) \
  X(pinning, "a pin, likewise", 10, 1000000, false) \
  X(stable_pointer, "a stable pointer, likewise", 10, 1000000, false) \
  X(ephemeron, "an ephemeron, likewise", 10, 1000000, false) \
  X(finalizer, "a finalizer, likewise", 10, 1000000, false) \
  X(resource, "a resource, likewise", 10, 1000000, false) \
  X(first_identity, "a first identity, likewise", 10, 1000000, false) \
  X(thunk, "build and force a thunk, n deep; each", 100, 1000000, true) \
  X(tail_call, "apply a function that makes n tail calls; each", 1, 10000, true) \
  X(exception, "push n frames, raise and catch", 1, 1000, false) \
  X(new_stack, "make a stack and resume it, with the latest n alive", 10, 100000, false) \
  X(stack_switch, "resume and suspend one of n stacks", 1, 100000, false) \
  X(big_add, "add integers of n digits", 40, 100000, false) \
  X(big_multiply, "multiply them", 40, 100000, false) \
  X(big_divide, "divide them", 40, 100000, false) \
  X(foreign_call_out, "a foreign call, beside n old cells", 10, 1000000, false) \
  X(callback, "a callback that is given only the heap, likewise", 10, 1000000, false) \
  X(minor_collection, "a minor collection, likewise", 10, 1000000, false) \
  X(major_collection, "a major collection of n cells; each", 10, 1000000, true) \
  X(verifier, "verify n cells; each", 10, 1000000, true)
// clang-format on

typedef struct thk_timer thk_timer;

/// Gives the number of times to repeat.
size_t start_timing(thk_timer* timer);
/// Gives false.
bool stop_timing(thk_timer* timer);

/// Has another thread read the heap's statistics.
void use_on_another_thread(thk_mutator* mutator);

/// Times the statement that follows. The compiler must assume that memory is read after each turn.
#define REPEAT(timer)                                                      \
  for (size_t left = start_timing(timer); left != 0 || stop_timing(timer); \
       left = after_a_turn(left))

THK_INLINE size_t after_a_turn(size_t left) {
  __asm__ volatile("" : : : "memory");
  return left - 1;
}

/// The index after `i`, in a ring of `n`.
THK_INLINE size_t next_in_ring(size_t i, size_t n) { return i + 1 == n ? 0 : i + 1; }

#define DECLARE_IN_C(name, ...) void name##_in_c(thk_mutator* mutator, size_t n, thk_timer* timer);
FEATURES(DECLARE_IN_C)

THK_END_DECLARATIONS

#ifdef __cplusplus
#include "thunkery/mutator.hpp"

namespace microbench::in_cpp {
#define DECLARE_IN_CPP(name, ...) void name(thunkery::Mutator& mutator, size_t n, thk_timer* timer);
FEATURES(DECLARE_IN_CPP)
}  // namespace microbench::in_cpp
#endif
