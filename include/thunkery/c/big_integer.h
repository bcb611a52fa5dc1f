// Integers of any size. Link the big-integer library. Operands must be evaluated. A call with a
// mutator is a safe point only if an operand or its result is not an immediate.
#pragma once

#include "thunkery/c/error.h"
#include "thunkery/core/small_integer.h"

THK_BEGIN_DECLARATIONS

thk_value thk_big_add_slowly(thk_mutator* mutator, thk_value a, thk_value b);
thk_value thk_big_subtract_slowly(thk_mutator* mutator, thk_value a, thk_value b);
thk_value thk_big_multiply_slowly(thk_mutator* mutator, thk_value a, thk_value b);
thk_value thk_big_divide_slowly(thk_mutator* mutator, thk_value a, thk_value b,
                                thk_division division);

THK_INLINE thk_value thk_big_add(thk_mutator* mutator, thk_value a, thk_value b) {
  thk_value result;
  return THK_LIKELY(thk_small_add(a, b, &result)) ? result : thk_big_add_slowly(mutator, a, b);
}

THK_INLINE thk_value thk_big_subtract(thk_mutator* mutator, thk_value a, thk_value b) {
  thk_value result;
  return THK_LIKELY(thk_small_subtract(a, b, &result)) ? result
                                                       : thk_big_subtract_slowly(mutator, a, b);
}

THK_INLINE thk_value thk_big_negate(thk_mutator* mutator, thk_value a) {
  return thk_big_subtract(mutator, thk_integer(0), a);
}

THK_INLINE thk_value thk_big_multiply(thk_mutator* mutator, thk_value a, thk_value b) {
  thk_value result;
  return THK_LIKELY(thk_small_multiply(a, b, &result)) ? result
                                                       : thk_big_multiply_slowly(mutator, a, b);
}

THK_INLINE thk_value thk_big_divide(thk_mutator* mutator, thk_value a, thk_value b,
                                    thk_division division) {
  thk_value result;
  return THK_LIKELY(thk_small_divide(a, b, division, &result))
             ? result
             : thk_big_divide_slowly(mutator, a, b, division);
}

bool thk_big_is_integer(thk_value value);
/// The immediate -1, 0 or 1.
thk_value thk_big_compare(thk_value a, thk_value b);

thk_value thk_big_from_int64(thk_mutator* mutator, int64_t n);
thk_value thk_big_from_uint64(thk_mutator* mutator, uint64_t n);
/// Both fail with THK_OUT_OF_RANGE if it does not fit.
bool thk_big_to_int64(thk_value value, int64_t* n);
bool thk_big_to_uint64(thk_value value, uint64_t* n);

/// Always a safe point.
thk_value thk_big_parse(thk_mutator* mutator, const char* text, size_t length, int base);
/// Text to pass to free().
char* thk_big_to_string(thk_value value, int base);

THK_END_DECLARATIONS
