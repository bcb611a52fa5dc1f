// Thunks, functions and exceptions. A function that gives a step is for entry code to return.
#pragma once

#include <assert.h>

#include "thunkery/c/safe_point.h"

THK_BEGIN_DECLARATIONS

/// Returns `value` to the top frame. Like the next, it gives a failed step for a failed value.
THK_INLINE thk_step thk_return(thk_mutator* mutator, thk_value value) {
  return THK_UNLIKELY(thk_failed(value)) ? thk_failed_step() : thk_return_step(mutator, value);
}

/// Evaluates `value`, and returns the result to the top frame.
THK_INLINE thk_step thk_evaluate(thk_mutator* mutator, thk_value value) {
  return THK_UNLIKELY(thk_failed(value)) ? thk_failed_step() : thk_evaluate_step(mutator, value);
}

/// The trampoline. `start` pushes any frames and gives the first step.
thk_value thk_run(thk_mutator* mutator, thk_step (*start)(thk_mutator*, void* data), void* data);

thk_value thk_force_slowly(thk_mutator* mutator, thk_value value);

/// A safe point, unless the value has a tag.
THK_INLINE thk_value thk_force(thk_mutator* mutator, thk_value value) {
  return THK_LIKELY(thk_is_evaluated(value)) ? value : thk_force_slowly(mutator, value);
}

/// A header, the state, the selectee, and a word that starts with the field.
#define THK_SELECTOR_BYTES (4 * THK_WORD_SIZE)

/// A thunk for one field of a constructor, which a collection can evaluate.
thk_value thk_make_selector(thk_mutator* mutator, thk_value selectee, size_t field);

/// The same in the room of a THK_RESERVE, so that a selector can be one of a recursive group of
/// closures. Requires a field below 65,535.
THK_INLINE thk_value thk_put_selector(thk_mutator* mutator, thk_value selectee, uint16_t field) {
  const uintptr_t start = thk_bump(mutator, mutator->hp, THK_SELECTOR_BYTES);
  thk_word* words = thk_words_at(start);
  thk_write_header(start, thk_own.selector);
  words[1] = words[3] = 0;
  words[2] = selectee.bits;
  __builtin_memcpy(&words[3], &field, sizeof field);
  return thk_pointer(start, 0);
}

/// (mutator, function, arguments...). A tail call, and a safe point.
#define THK_CALL(mutator, ...)                                                 \
  __extension__({                                                              \
    const thk_value thk_operands[] = {__VA_ARGS__};                            \
    enum { thk_count = sizeof thk_operands / THK_WORD_SIZE - 1 };              \
    static_assert(thk_count > 0, "THK_CALL needs a function and an argument"); \
    thk_value thk_spare[thk_count + 1];                                        \
    thk_call_with(mutator, thk_operands, thk_spare, thk_count);                \
  })

/// The same for a number that is known only at run time. The arguments are updated in place.
thk_step thk_call(thk_mutator* mutator, thk_value function, thk_value* arguments, size_t count);
/// Runs such a call to its end.
thk_value thk_apply(thk_mutator* mutator, thk_value function, thk_value* arguments, size_t count);
/// How many more arguments it takes; 0 if it is no function.
size_t thk_arity(thk_value value);

/// Requires that the top frame, under any that are spent, has the table `info`.
THK_INLINE void thk_expect_frame(thk_mutator* mutator, thk_info info) {
  if (THK_UNLIKELY(!thk_top_frame_is(mutator, info))) thk_uncover_frame(mutator, info);
}

/// It is fatal unless the top frame takes `bytes`.
THK_COLD void thk_check_pop(thk_mutator* mutator, size_t bytes) THK_NOEXCEPT;

/// Pops the top frame. It is fatal unless that has the table `info` and takes `bytes`, its header
/// included. Gives the words after the header, which stay readable until the next push or safe
/// point.
THK_INLINE const thk_word* thk_pop_frame(thk_mutator* mutator, thk_info info, size_t bytes) {
  thk_expect_frame(mutator, info);
  const bool is_arguments = info.header == thk_own.arguments_frame.header;
  const size_t payload_words =
      is_arguments ? 1 + thk_words_at(mutator->sp)[1] : thk_table(info)->payload_words;
  if (THK_UNLIKELY((1 + payload_words) * THK_WORD_SIZE != bytes)) thk_check_pop(mutator, bytes);
  return thk_words_at(thk_raise_sp(mutator, bytes)) + 1;
}

/// A function's entry code does this first, with its arity.
THK_INLINE const thk_value* thk_pop_arguments(thk_mutator* mutator, size_t count) {
  return (const thk_value*)(thk_pop_frame(mutator, thk_own.arguments_frame,
                                          THK_ARGUMENTS_BYTES(count)) +
                            1);
}

/// Drops frames as far as the nearest handler, and returns `exception` to that.
thk_step thk_raise(thk_mutator* mutator, thk_value exception);

/// Makes the top frame a handler: ordinary returns pass over it, and it is given what is raised.
THK_INLINE bool thk_push_try(thk_mutator* mutator) {
  if (THK_UNLIKELY(!thk_frame_fits(mutator, THK_WORD_SIZE)) &&
      !thk_reserve_stack_slowly(mutator, THK_WORD_SIZE))
    return false;
  thk_write_header(thk_lower_sp(mutator, mutator->sp - THK_WORD_SIZE), thk_own.try_frame);
  return true;
}

/// The same, with a function of one argument as the handler.
bool thk_push_handler(thk_mutator* mutator, thk_value function);

/// The static value that one of the library's own errors has in a handler frame.
typedef enum thk_cause {
  THK_LOOP,
  THK_DEADLOCK,
  THK_STACK_OVERFLOW,
  THK_EXHAUSTION,
  THK_ABANDONED
} thk_cause;
thk_value thk_failure(thk_cause cause);

typedef struct thk_srt thk_srt;

/// Says that `code` may use the static closures in some variables, and some other code. It needs no
/// heap. The variables must outlive it; the two lists need not.
thk_srt* thk_srt_create(thk_code* code, const thk_value* const* statics, size_t static_count,
                        thk_code* const* other_code, size_t other_count);
void thk_srt_destroy(thk_srt* srt);

// How THK_CALL works. `values` are the function and then the arguments.

THK_INLINE thk_step thk_put_call(thk_mutator* mutator, const thk_value* values, size_t count) {
  const uintptr_t top = thk_lower_sp(mutator, mutator->sp - THK_ARGUMENTS_BYTES(count));
  thk_write_header(top, thk_own.arguments_frame);
  thk_words_at(top)[1] = (thk_word)count;
  for (size_t i = 1; i <= count; ++i) thk_words_at(top)[1 + i] = values[i].bits;
  return thk_dispatch(values[0], count);
}

// The check comes after the operands, which may pop frames or roots, and so change the segment.
// The copy keeps the address of `values` from escaping, so that they can stay in registers.
THK_INLINE thk_step thk_call_with(thk_mutator* mutator, const thk_value* values, thk_value* spare,
                                  size_t count) {
  if (THK_LIKELY(thk_frame_fits(mutator, THK_ARGUMENTS_BYTES(count))))
    return thk_put_call(mutator, values, count);
  for (size_t i = 1; i <= count; ++i) spare[i] = values[i];
  return thk_call(mutator, values[0], spare + 1, count);
}

THK_END_DECLARATIONS
