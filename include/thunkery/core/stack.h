// Pushing and popping frames and roots.
#pragma once

#include "thunkery/core/mutator.h"

THK_BEGIN_DECLARATIONS

THK_INLINE bool thk_frame_fits(const thk_mutator* mutator, size_t bytes) {
  return mutator->sp - bytes >= mutator->stack_limit;
}

/// Makes room that has been checked for the top of the stack.
THK_INLINE uintptr_t thk_lower_sp(thk_mutator* mutator, uintptr_t top) {
  mutator->sp = top;
  __builtin_prefetch(thk_words_at(top - THK_PREFETCH_DISTANCE), 1);
  return top;
}

/// Drops spent frames. It is fatal if the top one is then not the one that is wanted.
THK_COLD void thk_uncover_frame(thk_mutator* mutator, thk_info wanted) THK_NOEXCEPT
    THK_LINK(thk_uncover_frame);

THK_INLINE bool thk_top_frame_is(const thk_mutator* mutator, thk_info info) {
  return thk_info_at(mutator->sp).header == info.header;
}

/// For a frame that is too long for the inputs, or a step that has already met a collection.
THK_COLD void thk_record_pop_slowly(thk_mutator* mutator, uintptr_t frame,
                                    size_t bytes) THK_NOEXCEPT THK_LINK(thk_record_pop_slowly);

/// Copies a frame into the step's inputs, from the word `first` on.
THK_INLINE void thk_take_frame(thk_step_inputs* inputs, uintptr_t frame, size_t first,
                               size_t words) {
  inputs->taken = frame + THK_TOOK_A_FRAME;
  // The stores are volatile so that the compiler does not copy through a vector register, whose
  // load would have to wait for the separate stores that pushed the frame.
  for (size_t i = first; i < words; ++i)
    ((volatile thk_step_inputs*)inputs)->words[i] = thk_words_at(frame)[i];
}

/// Pops the top frame, which stays readable until the next push or safe point. The step's inputs
/// keep a copy of it. A frame's own entry code has made that already.
THK_INLINE uintptr_t thk_raise_sp(thk_mutator* mutator, size_t bytes) {
  const uintptr_t top = mutator->sp;
  thk_step_inputs* const inputs = mutator->inputs;
  const thk_cursor taken = inputs->taken;
  if (taken == top && THK_LIKELY(bytes <= sizeof inputs->words)) {
    thk_take_frame(inputs, top, 0, bytes / THK_WORD_SIZE);
  } else if (THK_UNLIKELY(taken == top || taken == THK_MET_A_COLLECTION)) {
    thk_record_pop_slowly(mutator, top, bytes);
  } else if (THK_UNLIKELY(taken != top + THK_TOOK_A_FRAME)) {
    inputs->taken = THK_TOOK_TOO_MUCH;
  }
  mutator->sp = top + bytes;
  __builtin_prefetch(thk_words_at(top + THK_PREFETCH_DISTANCE));
  return top;
}

/// A root, an update frame and a restart frame are each a header and one value.
#define THK_VALUE_FRAME_BYTES (2 * THK_WORD_SIZE)

THK_INLINE void thk_push_value_frame(thk_mutator* mutator, uintptr_t top, thk_info info,
                                     thk_value value) {
  mutator->sp = top;
  thk_write_header(top, info);
  thk_words_at(top)[1] = value.bits;
}

/// Keeps a value alive and up to date, in a frame of the mutator's stack.
typedef struct thk_root {
  uintptr_t frame;
  uintptr_t segment;
} thk_root;

THK_COLD void thk_pop_root_slowly(thk_mutator* mutator, uintptr_t frame) THK_NOEXCEPT
    THK_LINK(thk_pop_root_slowly);
THK_COLD void thk_touch_segment(uintptr_t segment) THK_NOEXCEPT THK_LINK(thk_touch_segment);

THK_INLINE thk_root thk_push_root_at(thk_mutator* mutator, uintptr_t top, thk_value value) {
  const thk_root root = {top, mutator->segment};
  thk_push_value_frame(mutator, top, thk_own.root_frame, value);
  return root;
}

THK_INLINE thk_value thk_root_get(thk_root root) {
  return thk_from_bits(thk_words_at(root.frame)[1]);
}

THK_INLINE void thk_root_set(thk_mutator* mutator, thk_root root, thk_value value) {
  // Minor collections skip old segments unless they are told of the write.
  if (THK_UNLIKELY(root.segment != mutator->segment)) thk_touch_segment(root.segment);
  thk_words_at(root.frame)[1] = value.bits;
}

/// Ends a root, and gives its value. Roots end in the reverse of the order that they began in.
THK_INLINE thk_value thk_root_pop(thk_mutator* mutator, thk_root root) {
  const thk_value value = thk_root_get(root);
  if (THK_LIKELY(mutator->sp == root.frame)) {
    mutator->sp = root.frame + THK_VALUE_FRAME_BYTES;
  } else {
    thk_pop_root_slowly(mutator, root.frame);
  }
  return value;
}

THK_END_DECLARATIONS
