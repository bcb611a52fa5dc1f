// The constructors that the runtime knows, strings, and looking into any value.
//
// A constructor's C name is its own, with _u for _ and _q for ', then an underscore and a number.
// Those in lower case have special syntax. One with no fields is a static closure, not an
// immediate: the language has no types to tell it from an integer.
#pragma once

#include <thunkery/thunkery.h>

#include "errors.h"

/// The tag rules out the rest of the family with no load. Only the header rules out other types,
/// so a typed language would use THK_MATCHES here.
#define LAZY_IS(Type, value) (thk_has_tag(value, THK_TAG(Type)) && THK_IS(Type, value))

typedef struct {
  thk_value f0, f1;
} cons_0;
THK_CONSTRUCTOR(cons_0, 0, f0, f1);
THK_NO_FIELDS(nil_0);
THK_CONSTRUCTOR(nil_0, 1);
THK_NO_FIELDS(False_0);
THK_CONSTRUCTOR(False_0, 0);
THK_NO_FIELDS(True_0);
THK_CONSTRUCTOR(True_0, 1);
THK_NO_FIELDS(unit_0);
THK_CONSTRUCTOR(unit_0, 0);

extern thk_value lazy_nil, lazy_false, lazy_true, lazy_unit;
void lazy_prepare_data(void);

static inline bool lazy_is_true(thk_value value) {
  if (value.bits == lazy_true.bits) return true;
  if (value.bits != lazy_false.bits) lazy_type_error("True or False", value);
  return false;
}

static inline thk_value lazy_boolean(bool holds) { return holds ? lazy_true : lazy_false; }

/// A failed value unless both are immediates.
static inline thk_value lazy_equal_if_small(thk_value a, thk_value b) {
  return THK_LIKELY(thk_are_small(a, b)) ? lazy_boolean(a.bits == b.bits) : thk_failed_value();
}

// A string is a list of bytes.
thk_value lazy_static_string(const char* text, size_t length);
thk_value lazy_make_string(thk_mutator* m, const char* text);
/// Returns it as a string, and frees it.
thk_step lazy_return_text(thk_mutator* m, char* text);

// Each of these two gives text to pass to free().
/// Requires a string with no thunks in it.
char* lazy_c_string(thk_value string);
/// That of its constructor, or "integer" or "function".
char* lazy_name_of(thk_value value);

// Primitives.
thk_step lazy_kind_of(thk_mutator* m, thk_value value);
thk_step lazy_fields_of(thk_mutator* m, thk_value value);
/// Whether they are the same integer or channel, or have the same constructor.
thk_step lazy_same_head(thk_mutator* m, thk_value a, thk_value b);
