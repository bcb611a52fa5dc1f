// Integers of any size, with their types checked.
#pragma once

#include <thunkery/thunkery.h>

// Each operation has two halves. The first takes any values, runs no code and allocates nothing: it
// gives a failed value unless the operands and the result are immediates. That is no immediate
// either, so these nest. The second takes evaluated values, and is a safe point.
#define LAZY_OPERATION(name, is_done)                             \
  static inline thk_value lazy_##name(thk_value a, thk_value b) { \
    thk_value result;                                             \
    return THK_LIKELY(is_done) ? result : thk_failed_value();     \
  }                                                               \
  THK_COLD thk_value lazy_##name##_slowly(thk_mutator* m, thk_value a, thk_value b)

LAZY_OPERATION(add, thk_small_add(a, b, &result));
LAZY_OPERATION(subtract, thk_small_subtract(a, b, &result));
LAZY_OPERATION(multiply, thk_small_multiply(a, b, &result));
LAZY_OPERATION(quot, thk_small_divide(a, b, THK_QUOT, &result));
LAZY_OPERATION(rem, thk_small_divide(a, b, THK_REM, &result));
LAZY_OPERATION(div, thk_small_divide(a, b, THK_DIV, &result));
LAZY_OPERATION(mod, thk_small_divide(a, b, THK_MOD, &result));

/// Negative, zero or positive.
THK_COLD thk_int lazy_compare_slowly(thk_value a, thk_value b);

// Immediates are in the same order as their bits.
#define LAZY_COMPARISON(name, is)                                               \
  static inline bool lazy_##name(thk_value a, thk_value b) {                    \
    return THK_LIKELY(thk_are_small(a, b)) ? (thk_int)a.bits is(thk_int) b.bits \
                                           : lazy_compare_slowly(a, b) is 0;    \
  }

LAZY_COMPARISON(equal, ==)
LAZY_COMPARISON(unequal, !=)
LAZY_COMPARISON(less, <)
LAZY_COMPARISON(at_most, <=)
LAZY_COMPARISON(greater, >)
LAZY_COMPARISON(at_least, >=)

/// It is an error unless `value` is an integer from `least` to `most`.
int64_t lazy_to_c(thk_value value, int64_t least, int64_t most);

// Primitives.
thk_step lazy_show_integer(thk_mutator* m, thk_value value);
/// Requires a string with no thunks in it.
thk_step lazy_read_integer(thk_mutator* m, thk_value digits);
