#include "integers.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "data.h"

static thk_value integer(thk_value value) {
  if (!thk_big_is_integer(value)) lazy_type_error("an integer", value);
  return value;
}

#define SLOWLY(name, function, ...)                                          \
  thk_value lazy_##name##_slowly(thk_mutator* m, thk_value a, thk_value b) { \
    return function(m, integer(a), __VA_ARGS__);                             \
  }

SLOWLY(add, thk_big_add_slowly, integer(b))
SLOWLY(subtract, thk_big_subtract_slowly, integer(b))
SLOWLY(multiply, thk_big_multiply_slowly, integer(b))
SLOWLY(quot, thk_big_divide_slowly, integer(b), THK_QUOT)
SLOWLY(rem, thk_big_divide_slowly, integer(b), THK_REM)
SLOWLY(div, thk_big_divide_slowly, integer(b), THK_DIV)
SLOWLY(mod, thk_big_divide_slowly, integer(b), THK_MOD)

thk_int lazy_compare_slowly(thk_value a, thk_value b) {
  return thk_as_integer(thk_big_compare(integer(a), integer(b)));
}

int64_t lazy_to_c(thk_value value, int64_t least, int64_t most) {
  int64_t n = thk_as_integer(value);
  if (!thk_is_immediate(value)) thk_big_to_int64(integer(value), &n);
  if (n < least || n > most) {
    lazy_fail("expected an integer from %" PRId64 " to %" PRId64 ", but found %" PRId64, least,
              most, n);
  }
  return n;
}

thk_step lazy_read_integer(thk_mutator* m, thk_value digits) {
  char* text = lazy_c_string(digits);
  const thk_value result = thk_big_parse(m, text, strlen(text), 10);
  free(text);
  return thk_return(m, result);
}

thk_step lazy_show_integer(thk_mutator* m, thk_value value) {
  return lazy_return_text(m, thk_big_to_string(integer(value), 10));
}
