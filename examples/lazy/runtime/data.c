#include "data.h"

#include <stdlib.h>
#include <string.h>

#include "integers.h"
#include "threads.h"

THK_TABLE(cons_0);
THK_TABLE(nil_0);
THK_TABLE(False_0);
THK_TABLE(True_0);
THK_TABLE(unit_0);

thk_value lazy_nil, lazy_false, lazy_true, lazy_unit;

void lazy_prepare_data(void) {
  lazy_nil = THK_STATIC(nil_0);
  lazy_false = THK_STATIC(False_0);
  lazy_true = THK_STATIC(True_0);
  lazy_unit = THK_STATIC(unit_0);
}

static thk_value character(char byte) { return thk_integer((unsigned char)byte); }

thk_value lazy_static_string(const char* text, size_t length) {
  thk_value rest = lazy_nil;
  while (length > 0) rest = THK_STATIC(cons_0, character(text[--length]), rest);
  return rest;
}

thk_value lazy_make_string(thk_mutator* m, const char* text) {
  thk_value rest = lazy_nil;
  for (size_t left = strlen(text); left > 0; --left) {
    rest = THK_MAKE(m, cons_0, character(text[left - 1]), rest);
  }
  return rest;
}

static thk_value tail_of(thk_value list) { return THK_AS(cons_0, list)->f1; }

static char* allocate_text(size_t length) {
  char* text = calloc(length + 1, 1);
  if (text == NULL) lazy_fail("there is no memory for a string of %zu bytes", length);
  return text;
}

char* lazy_c_string(thk_value string) {
  size_t length = 0;
  for (thk_value rest = string; THK_IS(cons_0, rest); rest = tail_of(rest)) ++length;
  char* text = allocate_text(length);
  for (size_t i = 0; i < length; ++i, string = tail_of(string)) {
    text[i] = (char)lazy_to_c(THK_AS(cons_0, string)->f0, 1, UINT8_MAX);
  }
  return text;
}

thk_step lazy_return_text(thk_mutator* m, char* text) {
  const thk_value string = lazy_make_string(m, text);
  free(text);
  return thk_return(m, string);
}

static bool is_function(thk_value value) { return thk_arity(value) != 0; }

char* lazy_name_of(thk_value value) {
  const char* c_name = thk_big_is_integer(value) ? "integer_0"
                       : is_function(value)      ? "function_0"
                                                 : thk_name(thk_info_of(value));
  char* name = allocate_text(strlen(c_name));
  const char* end = strrchr(c_name, '_');
  for (char* next = name; c_name != end; ++c_name, ++next) {
    *next = *c_name;
    if (*c_name == '_' && *++c_name == 'q') *next = '\'';
  }
  return name;
}

thk_step lazy_kind_of(thk_mutator* m, thk_value value) {
  return lazy_return_text(m, lazy_name_of(value));
}

static bool is_data(thk_value value) {
  return !thk_big_is_integer(value) && !is_function(value) && !lazy_is_channel(value);
}

thk_step lazy_fields_of(thk_mutator* m, thk_value value) {
  thk_value fields = lazy_nil;
  size_t left = is_data(value) ? thk_table(thk_info_of(value))->payload_words : 0;
  while (left > 0) {
    (void)THK_RESERVE(m, THK_BYTES(cons_0), value, fields);
    fields = THK_PUT(m, cons_0, thk_fields(value)[--left], fields);
  }
  return thk_return(m, fields);
}

static bool have_same_head(thk_value a, thk_value b) {
  if (is_function(a) || is_function(b)) lazy_fail("functions cannot be compared");
  if (thk_big_is_integer(a)) return thk_big_is_integer(b) && lazy_equal(a, b);
  return is_data(a) ? thk_is(b, thk_info_of(a)) : thk_same(a, b);
}

thk_step lazy_same_head(thk_mutator* m, thk_value a, thk_value b) {
  return thk_return(m, lazy_boolean(have_same_head(a, b)));
}
