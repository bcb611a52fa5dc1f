// What a shared library offers its clients, in each of the ways that a table can be declared.
#pragma once

#include <thunkery/thunkery.hpp>

/// As a compiler emits one: a table, and then a label that is exported as data.
extern "C" const char emitted_info[];  // NOLINT(modernize-avoid-c-arrays)

/// Safe across shared libraries.
struct Shared : thunkery::Thunk {
  thunkery::Int n;
  [[nodiscard]] thunkery::Value compute(thunkery::Mutator& mutator) const;
  THUNKERY_HIDDEN static thunkery::Code entry;
  THUNKERY_SHARED_TABLE;
};

struct Answer : thunkery::Constructor<> {
  thunkery::Int n;
  THUNKERY_SHARED_TABLE;
};

/// Not safe in an executable that is not position-independent.
struct Plain : thunkery::Frame {
  static thunkery::Code entry;
};
