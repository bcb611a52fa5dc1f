// All of Thunkery's C++ API.
#pragma once

// IWYU pragma: begin_exports
#include "thunkery/allocate.hpp"
#include "thunkery/array.hpp"
#include "thunkery/closure.hpp"
#include "thunkery/constructor.hpp"
#include "thunkery/entry.hpp"
#include "thunkery/errors.hpp"
#include "thunkery/heap.hpp"
#include "thunkery/info_table.hpp"
#include "thunkery/mutator.hpp"
#include "thunkery/options.hpp"
#include "thunkery/roots.hpp"
#include "thunkery/runtime_table.hpp"
#include "thunkery/safe_point.hpp"
#include "thunkery/stack.hpp"
#include "thunkery/static_closure.hpp"
#include "thunkery/statistics.hpp"
#include "thunkery/store.hpp"
#include "thunkery/value.hpp"
#include "thunkery/variant.hpp"
#include "thunkery/verify.hpp"
// IWYU pragma: end_exports
