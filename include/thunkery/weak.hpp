// Weak pointers, ephemerons and finalizers.
//
// A key lives while something else can reach it. An immediate or a static never dies, and a thunk
// stands for its value once it has one.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "thunkery/allocate.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

/// A key that it does not keep alive, and a value that it keeps for as long as the key lives.
/// The value may refer to the key.
struct Ephemeron : detail::OfKind<Kind::ephemeron> {
  /// Both are empty once a collection has found the key dead.
  [[nodiscard]] std::optional<Value> key() const { return if_alive(key_bits); }
  [[nodiscard]] std::optional<Value> value() const { return if_alive(value_bits); }

  // For the library's own use. They are raw, so that tracing passes over them.
  Word key_bits;
  Word value_bits;
  Word next;
  Word next_waiting;

 private:
  [[nodiscard]] std::optional<Value> if_alive(Word bits) const {
    return key_bits != 0 ? std::optional{Value::from_bits(bits)} : std::nullopt;
  }
};

/// It holds `value` for as long as something else holds `key`.
[[gnu::always_inline]] inline Ref<Ephemeron> make_ephemeron(Site auto&& site, Value key,
                                                            Value value) {
  const Address room = detail::claim(detail::safe_point(site), detail::room_of<Ephemeron>,
                                     Placement::movable, key, value);
  return Ref<Ephemeron>::to(
      &detail::Builder<Ephemeron>::write(room, key.bits(), value.bits(), 0, 0));
}

/// A weak pointer: an ephemeron whose value is its key.
[[gnu::always_inline]] inline Ref<Ephemeron> make_weak(Site auto&& site, Value target) {
  return make_ephemeron(site, target, target);
}

namespace detail {
void new_finalizer(Mutator& mutator, std::span<Value> key_and_function);
}

/// When `key` dies, has poll() apply `function` to it, once. The function may refer to the key
/// without keeping it alive, and may make it reachable again. Ephemerons with that key have been
/// emptied by then. Destroying the heap runs no finalizer. If the function calls force() on a thunk
/// that the interrupted code is evaluating, it starts again once that has its value.
void add_finalizer(Site auto&& site, Value key, Value function) {
  detail::call_keeping<detail::new_finalizer>(site, std::array{key, function});
}

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop
