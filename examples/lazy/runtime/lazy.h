// All that generated code includes. The runtime sets an error handler that exits, so neither it nor
// generated code tests a call for failure.
#pragma once

#include <limits.h>
#include <thunkery/thunkery.h>

#include "calls.h"
#include "data.h"
#include "errors.h"
#include "integers.h"
#include "threads.h"

/// Each list ends with a null, and so does a list of these.
typedef struct {
  thk_code* code;
  const thk_value* const* statics;
  thk_code* const* other_code;
} lazy_srt;
#define LAZY_STATICS(...) ((const thk_value* const[]){__VA_ARGS__})
#define LAZY_CODE(...) ((thk_code* const[]){__VA_ARGS__})

typedef struct {
  const char* fingerprint;
  /// Gives the action to perform.
  thk_value (*make_statics)(void);
  const lazy_srt* srts;
} lazy_program;

int lazy_main(const lazy_program* program, int argc, char** argv);

// Primitives, like those in the other headers, take evaluated arguments and give a step. The last
// argument of an action is the () that sets it off.
thk_step lazy_put_char(thk_mutator* m, thk_value character, thk_value go);
thk_step lazy_get_args(thk_mutator* m, thk_value go);
