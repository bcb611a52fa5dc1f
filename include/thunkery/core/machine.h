// The steps of the eval/apply machine.
//
// A thunk's header never changes, so it keeps its size and its name. Its progress is in the word
// after the header, which one store or one compare-and-swap moves on:
//
//   0                          not started
//   the address of a stack     a blackhole: that stack is evaluating it
//   that plus THK_AWAITED      the same, and whoever changes the state must wake its waiters
//   that plus THK_INTERRUPTED  the same, and a handler in it has caught an asynchronous exception
//   an evaluated value         its result
//   a pointer with no tag      whatever that closure gives
#pragma once

#include "thunkery/core/barrier.h"
#include "thunkery/core/stack.h"

THK_BEGIN_DECLARATIONS

enum { THK_AWAITED = 8, THK_INTERRUPTED = 16 };

THK_INLINE thk_step thk_step_to(thk_code* code, thk_value value) {
  const thk_step step = {code, value};
  return step;
}

/// The step that enters a closure whose table has entry code. The code is given the closure.
THK_INLINE thk_step thk_enter(thk_value closure) {
  return thk_step_to(thk_entry(thk_info_at(thk_address(closure))), closure);
}

THK_INLINE const thk_value* thk_thunk_state(thk_value thunk) {
  return (const thk_value*)(thk_words_at(thunk.bits) + 1);
}

THK_COLD thk_value thk_peek_slowly(thk_value thunk) THK_NOEXCEPT THK_LINK(thk_peek_slowly);
void thk_update_slowly(thk_value thunk, thk_value state) THK_NOEXCEPT THK_LINK(thk_update_slowly);

/// Evaluates as far as it can without running code. The result has a tag unless it is a thunk
/// that has no value yet.
THK_INLINE thk_value thk_peek(thk_value value) {
  if (thk_is_evaluated(value)) return value;
  // Only a thunk's table has no tag to give.
  const unsigned tag = thk_table(thk_info_at(value.bits))->tag;
  if (THK_UNLIKELY(tag != 0)) return thk_pointer(value.bits, tag);
  const thk_value state = thk_load(thk_thunk_state(value));
  if (thk_is_evaluated(state)) return state;
  return state.bits == 0 ? value : thk_peek_slowly(value);
}

/// Gives a blackhole a new state.
THK_INLINE void thk_update(thk_value thunk, thk_value state) {
  const thk_word blackhole = __atomic_load_n(thk_words_at(thunk.bits) + 1, __ATOMIC_RELAXED);
  if (THK_LIKELY(*thk_block_state(thunk.bits) == THK_BLOCK_YOUNG &&
                 (blackhole & THK_AWAITED) == 0)) {
    thk_publish(thk_thunk_state(thunk), state);
  } else {
    thk_update_slowly(thunk, state);
  }
}

/// The step that returns `value` to the top frame. If that is a thunk's, the thunk is updated now.
THK_INLINE thk_step thk_return_step(thk_mutator* mutator, thk_value value) {
  uintptr_t top = mutator->sp;
  if (thk_top_frame_is(mutator, thk_own.update_frame) && thk_is_evaluated(value)) {
    const thk_value thunk = thk_from_bits(thk_words_at(top)[1]);
    top += THK_VALUE_FRAME_BYTES;
    mutator->sp = top;
    thk_update(thunk, value);
  }
  return thk_step_to(thk_entry(thk_info_at(top)), value);
}

/// The step that evaluates `value` and returns the result to the top frame.
THK_INLINE thk_step thk_evaluate_step(thk_mutator* mutator, thk_value value) {
  value = thk_peek(value);
  return thk_is_evaluated(value) ? thk_return_step(mutator, value) : thk_enter(value);
}

/// Blackholes a thunk and pushes the frame that will update it. False if that needs the slow path.
THK_INLINE bool thk_try_to_claim(thk_mutator* mutator, thk_value thunk, bool gives_step) {
  const thk_info frame = gives_step ? thk_own.update_frame : thk_own.restart_frame;
  const uintptr_t top = mutator->sp - THK_VALUE_FRAME_BYTES;
  if (THK_UNLIKELY(top < mutator->update_limit)) return false;
  if (THK_UNLIKELY(thk_words_at(thunk.bits)[1] != 0)) return false;
  // A thunk in tail position shares the update frame that is there.
  if (THK_UNLIKELY(gives_step && thk_top_frame_is(mutator, frame))) return false;
  thk_words_at(thunk.bits)[1] = mutator->blackhole;
  thk_push_value_frame(mutator, top, frame, thunk);
  return true;
}

/// So that a blackhole itself keeps nothing alive. An immediate needs no barrier.
THK_INLINE void thk_clear_fields(thk_value thunk, size_t payload_words, uint32_t pointer_mask) {
  for (size_t word = 1; word < payload_words; ++word) {
    if ((pointer_mask >> word & 1U) != 0) thk_words_at(thunk.bits)[1 + word] = thk_integer(0).bits;
  }
}

/// Moves the fields of a thunk that has just been claimed into the step's inputs.
THK_INLINE void thk_take_fields(thk_mutator* mutator, thk_value thunk, size_t payload_words,
                                uint32_t pointer_mask) {
  thk_step_inputs* const inputs = mutator->inputs;
  inputs->taken = thunk.bits + (uintptr_t)THK_TOOK_A_THUNK;
  for (size_t word = 1; word < payload_words; ++word) {
    if ((pointer_mask >> word & 1U) != 0)
      ((volatile thk_step_inputs*)inputs)->words[word] = thk_words_at(thunk.bits)[1 + word];
  }
  thk_clear_fields(thunk, payload_words, pointer_mask);
}

/// Hands a thunk from its hand-written code to the value, not yet evaluated, that the code gave.
thk_step thk_hand_over(thk_mutator* mutator, thk_value thunk, thk_value value) THK_NOEXCEPT
    THK_LINK(thk_hand_over);

/// Ends a hand-written thunk. Requires that its restart frame is on top.
THK_INLINE thk_step thk_finish_thunk(thk_mutator* mutator, thk_value value, size_t payload_words,
                                     uint32_t pointer_mask) {
  const thk_value thunk = thk_from_bits(thk_words_at(mutator->sp)[1]);
  mutator->sp += THK_VALUE_FRAME_BYTES;
  thk_clear_fields(thunk, payload_words, pointer_mask);
  if (!thk_is_evaluated(value)) return thk_hand_over(mutator, thunk, value);
  thk_update(thunk, value);
  return thk_return_step(mutator, value);
}

/// A frame of arguments is a header, their number, and then they.
#define THK_ARGUMENTS_BYTES(count) ((2 + (count)) * THK_WORD_SIZE)

/// The step that gives `function` the `count` arguments on top of the stack.
THK_INLINE thk_step thk_dispatch(thk_value function, size_t count) {
  const unsigned tag = THK_ARITY_TAG(count);
  if (THK_LIKELY(thk_has_tag(function, tag))) {
    const thk_info_table* table = thk_table(thk_info_at(thk_address(function)));
    if (table->kind == THK_KIND_FUNCTION && (tag != THK_LAST_TAG || table->index == count)) {
      return thk_enter(function);
    }
  }
  return thk_step_to(thk_entry(thk_own.arguments_frame), function);
}

/// Starts the record of a step's inputs. The trampoline does this before each step.
THK_INLINE void thk_begin_step(thk_mutator* mutator, thk_value value) {
  thk_step_inputs* const inputs = mutator->inputs;
  // Volatile only so that the compiler does not gather the two in a vector register.
  ((volatile thk_step_inputs*)inputs)->value.bits = value.bits;
  inputs->taken = mutator->sp;
}

// Code often steps to itself, in a loop or a run of like frames. That skips the trampoline, so
// entry code begins its steps itself. It is given the `kind` and the `payload_words` of its table.

THK_INLINE bool thk_is_fixed_frame(int kind, size_t payload_words) {
  return kind == THK_KIND_FRAME && payload_words < THK_INPUT_WORDS;
}

/// Once, on entry: records what all of its steps have in common.
THK_INLINE void thk_enter_code(thk_mutator* mutator, thk_code* code, thk_info info, int kind,
                               size_t payload_words) {
  if (kind == THK_KIND_THUNK) return;
  mutator->inputs->code = code;
  if (thk_is_fixed_frame(kind, payload_words)) mutator->inputs->words[0] = info.header;
}

/// Before each step. For a thunk, claiming it does this.
THK_INLINE void thk_begin_own_step(thk_mutator* mutator, thk_value value, thk_info info, int kind,
                                   size_t payload_words) {
  if (kind == THK_KIND_THUNK) return;
  if (!thk_is_fixed_frame(kind, payload_words)) {
    thk_begin_step(mutator, value);
  } else if (THK_LIKELY(thk_top_frame_is(mutator, info))) {
    mutator->inputs->value = value;
    thk_take_frame(mutator->inputs, mutator->sp, 1, 1 + payload_words);
    // The compiler can then leave out the same test when the step pops its frame.
    if (!thk_top_frame_is(mutator, info)) __builtin_unreachable();
  } else {
    mutator->inputs->taken = THK_TOOK_TOO_MUCH;
  }
}

/// Whether it may take its next step at once. Other entry code that it has called directly has
/// recorded its own in the inputs.
THK_INLINE bool thk_may_loop(const thk_mutator* mutator, thk_code* code, int kind) {
  return thk_load_relaxed(&mutator->trap) == 0 &&
         (kind == THK_KIND_THUNK || THK_LIKELY(mutator->inputs->code == code));
}

THK_END_DECLARATIONS
