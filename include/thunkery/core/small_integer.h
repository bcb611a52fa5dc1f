// The fast paths of big integers. Each is false unless its operands and result are immediates.
#pragma once

#include "thunkery/core/value.h"

THK_BEGIN_DECLARATIONS

THK_CONSTEXPR bool thk_are_small(thk_value a, thk_value b) {
  return thk_is_immediate(a) && thk_is_immediate(b);
}

THK_INLINE bool thk_small_result(int64_t n, thk_value* result) {
  *result = thk_integer((thk_int)n);
  return n >= THK_MIN_INTEGER && n <= THK_MAX_INTEGER;
}

// Immediates are narrower than thk_int, so their sums and differences cannot overflow it.

THK_INLINE bool thk_small_add(thk_value a, thk_value b, thk_value* result) {
  return thk_are_small(a, b) && thk_small_result(thk_as_integer(a) + thk_as_integer(b), result);
}

THK_INLINE bool thk_small_subtract(thk_value a, thk_value b, thk_value* result) {
  return thk_are_small(a, b) && thk_small_result(thk_as_integer(a) - thk_as_integer(b), result);
}

THK_INLINE bool thk_small_multiply(thk_value a, thk_value b, thk_value* result) {
  thk_int product = 0;
  return thk_are_small(a, b) &&
         !__builtin_mul_overflow(thk_as_integer(a), thk_as_integer(b), &product) &&
         thk_small_result(product, result);
}

/// `quot` and `rem` round toward zero, as C does. `div` and `mod` round down.
typedef enum thk_division { THK_QUOT, THK_REM, THK_DIV, THK_MOD } thk_division;

THK_INLINE bool thk_small_divide(thk_value a, thk_value b, thk_division division,
                                 thk_value* result) {
  if (!thk_are_small(a, b) || thk_as_integer(b) == 0) return false;
  const thk_int x = thk_as_integer(a);
  const thk_int y = thk_as_integer(b);
  const bool adjusts = division >= THK_DIV && x % y != 0 && (x < 0) != (y < 0);
  const bool is_quotient = division == THK_QUOT || division == THK_DIV;
  return thk_small_result(is_quotient ? x / y - (adjusts ? 1 : 0) : x % y + (adjusts ? y : 0),
                          result);
}

THK_END_DECLARATIONS
