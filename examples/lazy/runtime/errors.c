#include "errors.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "data.h"

void lazy_fail(const char* format, ...) {
  fflush(stdout);
  va_list arguments;
  va_start(arguments, format);
  fputs("error: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  exit(EXIT_FAILURE);  // NOLINT(concurrency-mt-unsafe): only this thread runs the program
}

void lazy_type_error(const char* expected, thk_value found) {
  lazy_fail("expected %s, but found %s", expected, lazy_name_of(found));
}

thk_step lazy_no_match(const char* place) { lazy_fail("%s: no pattern matches", place); }

thk_step lazy_error(thk_mutator* m, thk_value message) {
  (void)m;
  lazy_fail("%s", lazy_c_string(message));
}
