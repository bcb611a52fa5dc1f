// Static closures: immutable, immortal and shared by every heap. They point only to statics.
#pragma once

#include <array>
#include <string_view>

#include "thunkery/allocate.hpp"
#include "thunkery/array.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

/// Makes a static copy of a closure, which may be anywhere. Needs no heap, so it works before
/// main. A static thunk is a CAF: each heap evaluates it for itself, and forgets the value when
/// nothing can reach it. Throws std::invalid_argument if a field points into a heap.
Value make_static_copy(const Closure& closure);

/// Registers a closure that a compiler emitted into the program's data, with the same check.
/// Use the result, not the address: compact words register a copy, and a thunk gets a CAF.
Value register_static(const Closure& closure);

/// Makes a static `T` from its fields. Each call makes another, so keep the result.
template <detail::FixedClosure T>
detail::Made<T> make_static(auto&&... fields) {
  // GCC loses the priority of start-up registration if this header is precompiled.
  if constexpr (!detail::HasOwnTable<T> && !detail::HasSharedTable<T>)
    detail::Registered<T>::enrol();
  alignas(8) std::array<std::byte, detail::room_of<T>> room{};
  const Closure& model = detail::Builder<T>::write(address_of(room.data()), fields...);
  const Value copy = make_static_copy(model);
  if constexpr (is_thunk(T::kind)) {
    return copy;
  } else {
    return copy.as<T>();
  }
}

Ref<Bytes> make_static_bytes(std::string_view text);

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop
