// Results of the C API, as C++ would have given them. Each throws what made its call fail.
#pragma once

#include <cstdlib>
#include <memory>
#include <string>

#include "thunkery/c_boundary.hpp"
#include "thunkery/thunkery.h"

namespace thunkery::test {

inline void unless_failed(bool has_succeeded) {
  if (!has_succeeded) rethrow_last_error();
}

inline Value unless_failed(thk_value value) {
  unless_failed(!thk_failed(value));
  return value;
}

inline Info unless_failed(thk_info info) {
  unless_failed(info.header != 0);
  return info;
}

inline Step unless_failed(thk_step step) {
  unless_failed(step.code != nullptr);
  return detail::from_c(step);
}

template <class T>
T* unless_failed(T* pointer) {
  unless_failed(pointer != nullptr);
  return pointer;
}

template <class T>
std::shared_ptr<T> owned(T* object, void (*destroy)(T*)) {
  return {unless_failed(object), destroy};
}

/// An object of either API, for when only its lifetime matters.
using Owned = std::shared_ptr<void>;

/// Frees it.
inline std::string text_from(char* text) {
  const std::unique_ptr<char, void (*)(void*)> held{unless_failed(text), std::free};
  return held.get();
}

inline thk_value* c_values(Value* values) { return reinterpret_cast<thk_value*>(values); }
inline const thk_value* c_values(const Value* values) {
  return reinterpret_cast<const thk_value*>(values);
}

}  // namespace thunkery::test
