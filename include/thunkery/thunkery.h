// Thunkery's C API: C11, with GCC's or Clang's extensions. docs/c.md introduces it. Each call does
// what its namesake in the C++ API does, and c/error.h says how it fails.
#pragma once

// IWYU pragma: begin_exports
#include "thunkery/c/big_integer.h"
#include "thunkery/c/closure.h"
#include "thunkery/c/debug.h"
#include "thunkery/c/declare.h"
#include "thunkery/c/error.h"
#include "thunkery/c/evaluation.h"
#include "thunkery/c/heap.h"
#include "thunkery/c/roots.h"
#include "thunkery/c/safe_point.h"
#include "thunkery/c/stacks.h"
#include "thunkery/c/statistics.h"
#include "thunkery/c/threads.h"
#include "thunkery/c/weak.h"
// IWYU pragma: end_exports
