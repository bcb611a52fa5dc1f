// Run-time errors. Each ends the program with status 1.
#pragma once

#include <thunkery/thunkery.h>

__attribute__((noreturn, cold, format(printf, 1, 2))) void lazy_fail(const char* format, ...);
/// `found` is evaluated.
__attribute__((noreturn, cold)) void lazy_type_error(const char* expected, thk_value found);
__attribute__((noreturn, cold)) thk_step lazy_no_match(const char* place);

/// A primitive. Requires a string with no thunks in it.
__attribute__((noreturn, cold)) thk_step lazy_error(thk_mutator* m, thk_value message);
