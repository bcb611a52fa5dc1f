// Roots. None of these calls collects.
#pragma once

#include "thunkery/c/heap.h"

THK_BEGIN_DECLARATIONS

THK_COLD uintptr_t thk_push_root_slowly(thk_mutator* mutator);

/// A root for a scope. thk_root_get(), thk_root_set() and thk_root_pop() are in core/stack.h. It
/// has failed if its `frame` is 0.
THK_INLINE thk_root thk_root_push(thk_mutator* mutator, thk_value value) {
  uintptr_t top = mutator->sp - THK_VALUE_FRAME_BYTES;
  if (THK_UNLIKELY(!thk_frame_fits(mutator, THK_VALUE_FRAME_BYTES))) {
    const thk_root failed = {0, 0};
    top = thk_push_root_slowly(mutator);
    if (top == 0) return failed;
  }
  return thk_push_root_at(mutator, top, value);
}

/// For longjmp: thk_unwind_to() ends every root and THK_KEEPING that has begun since
/// thk_mark_roots(). No call of the trampoline may lie between the two.
typedef struct thk_mark {
  uintptr_t sp;
  uintptr_t segment;
  const thk_kept* kept;
} thk_mark;

thk_mark thk_mark_roots(thk_mutator* mutator);
void thk_unwind_to(thk_mutator* mutator, thk_mark mark);

/// A root with any lifetime.
typedef struct thk_handle thk_handle;

thk_handle* thk_handle_create(thk_heap* heap, thk_value value);
void thk_handle_destroy(thk_handle* handle);
THK_INLINE thk_value thk_handle_get(const thk_handle* handle) {
  return thk_load((const thk_value*)handle);
}
THK_INLINE void thk_handle_set(thk_handle* handle, thk_value value) {
  thk_set_old_slot((const thk_value*)handle, value);
}

/// Keeps an existing closure alive and at its address.
typedef struct thk_pin thk_pin;

thk_pin* thk_pin_create(thk_heap* heap, thk_value value);
void thk_pin_destroy(thk_pin* pin);

/// A checked root for foreign code to hold. With a null heap the value must be static, and this
/// works before main.
void* thk_stable_create(thk_heap* heap, thk_value value);
thk_value thk_stable_get(void* stable);
bool thk_stable_free(void* stable);

/// Roots that the embedder stores itself, and writes with no barrier: a fixed range, or whatever a
/// callback shows to thk_visit(). The callback must not otherwise use the heap.
typedef struct thk_roots thk_roots;
typedef struct thk_visitor thk_visitor;

thk_roots* thk_roots_create(thk_heap* heap, const char* name, thk_value* values, size_t count);
thk_roots* thk_roots_create_callback(thk_heap* heap, const char* name,
                                     void (*show)(thk_visitor*, void* data), void* data);
void thk_visit(thk_visitor* visitor, thk_value* values, size_t count);
void thk_roots_destroy(thk_roots* roots);

/// Memory to scan conservatively: a coroutine's stack or saved registers, or globals.
typedef struct thk_conservative thk_conservative;

thk_conservative* thk_conservative_create(thk_heap* heap, const void* start, size_t bytes);
/// Leaves out the dead part of a suspended stack. Null undoes that, before the stack runs again.
void thk_conservative_skip_below(thk_conservative* range, const void* address);
void thk_conservative_destroy(thk_conservative* range);

THK_END_DECLARATIONS
