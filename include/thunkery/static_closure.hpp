// Static closures: immutable, immortal and shared by every heap. They point only to statics.
#pragma once

#include <array>
#include <string_view>

#include "thunkery/allocate.hpp"
#include "thunkery/array.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

/// Makes a static copy of a closure, which may be anywhere. Needs no heap, so it works before
/// main. Throws std::invalid_argument if a field points into a heap.
Value make_static_copy(const Closure& closure);

/// Registers a closure that a compiler emitted into the program's data, with the same check.
/// Use the result, not the address: compact words register a copy.
Value register_static(const Closure& closure);

/// Makes a static `T` from its fields. Each call makes another, so keep the result.
template <detail::FixedClosure T>
Ref<T> make_static(auto&&... fields) {
  alignas(8) std::array<std::byte, detail::room_of<T>> room{};
  const Closure& model = detail::Builder<T>::write(address_of(room.data()), fields...);
  return make_static_copy(model).template as<T>();
}

Ref<Bytes> make_static_bytes(std::string_view text);

}  // namespace thunkery::inline THUNKERY_VARIANT
