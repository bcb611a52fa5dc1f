// Tests that are written in C, and that driver.cpp gives to GoogleTest.
#pragma once

#include "thunkery/thunkery.h"

THK_BEGIN_DECLARATIONS

void add_c_test(const char* name, void (*body)(thk_mutator*));
bool check_in_c(bool holds, const char* text, const char* file, int line);
/// Whether the last error is this one, and its message has `part`. It clears the error.
bool failed_with(thk_error error, const char* part);

THK_END_DECLARATIONS

/// Runs with the heap verified, and again collecting at every allocation too.
#define C_TEST(name)                                                                     \
  static void name(thk_mutator* mutator);                                                \
  __attribute__((constructor)) static void add_##name(void) { add_c_test(#name, name); } \
  static void name(__attribute__((unused)) thk_mutator* mutator)

#define CHECK(condition) check_in_c(condition, #condition, __FILE__, __LINE__)
#define CHECK_INTEGER(value, n) CHECK(thk_same(value, thk_integer(n)))
