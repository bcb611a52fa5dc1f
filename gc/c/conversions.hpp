// What C's opaque types stand for.
#pragma once

#include <absl/strings/str_format.h>

#include <stdexcept>

#include "closures/errors.hpp"
#include "thunkery/c_boundary.hpp"
#include "thunkery/thunkery.h"
#include "thunkery/thunkery.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

using detail::from_c;
using detail::to_c;

inline Mutator& from_c(thk_mutator* mutator) { return Mutator::of(mutator); }
inline Placement from_c(thk_placement placement) {
  return placement == THK_PINNED ? Placement::pinned : Placement::movable;
}

#define THUNKERY_OPAQUE(opaque, Type)                                             \
  inline Type* from_c(opaque* object) { return reinterpret_cast<Type*>(object); } \
  inline const Type* from_c(const opaque* object) {                               \
    return reinterpret_cast<const Type*>(object);                                 \
  }                                                                               \
  inline opaque* to_c(Type* object) { return reinterpret_cast<opaque*>(object); }
THUNKERY_OPAQUE(thk_heap, Heap)
THUNKERY_OPAQUE(thk_roots, ExternalRoots)
THUNKERY_OPAQUE(thk_visitor, RootVisitor)
THUNKERY_OPAQUE(thk_conservative, ConservativeRoots)
THUNKERY_OPAQUE(thk_srt, Srt)
THUNKERY_OPAQUE(thk_signal, SignalHandler)
THUNKERY_OPAQUE(thk_callback, Callback)
#ifdef __x86_64__
THUNKERY_OPAQUE(thk_register_limit, RegisterLimit)
#endif
#undef THUNKERY_OPAQUE

/// C has one type for all values, so this checks what C++ would have declared.
template <class T>
Ref<T> checked(Value value) {
  if (value.bits() != 0 && value.is<T>()) return value.as<T>();
  throw std::invalid_argument{
      absl::StrFormat("thunkery: %s was given where a closure of type %s is needed",
                      value.bits() != 0 ? name_of(value) : "a failed value", info_of<T>()->name())};
}

/// Most often a null is the result of a call that failed, and was not tested.
template <class T>
T* given(T* pointer, const char* what) {
  if (pointer != nullptr) return pointer;
  throw std::invalid_argument{absl::StrFormat("thunkery: null was given where %s is needed", what)};
}

/// The same for the start of `count` things.
template <class T>
T* given(T* start, std::size_t count) {
  return count != 0 ? given(start, "a range") : start;
}

inline Heap& checked(thk_heap* heap) { return *from_c(given(heap, "a heap")); }

inline Info checked(thk_info info) {
  given(pointer_to<void>(info.header), "a table");
  return info;
}

inline std::string_view text_or_empty(const char* text) { return text != nullptr ? text : ""; }

}  // namespace thunkery::inline THUNKERY_VARIANT
