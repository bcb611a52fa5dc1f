// Stores into existing closures. Each goes through the write barrier; none is a safe point.
#pragma once

#include <type_traits>

#include "thunkery/constructor.hpp"
#include "thunkery/detail/atomic_slot.hpp"
#include "thunkery/detail/chunk_map.hpp"
#include "thunkery/mutator.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

namespace detail {

[[noreturn, gnu::cold]] void throw_immutable(Value closure);

inline bool is_in_a_generation(Value closure) {
  return has(state_of(closure.bits()), BlockState::young | BlockState::old);
}

[[gnu::always_inline]] inline void before_storing(Mutator& mutator, Value closure,
                                                  const Value& slot, Value value) {
  if (!thk_before_storing(&mutator.registers(), closure, to_c(slot), value))
    throw_immutable(closure);
}

}  // namespace detail

/// The write barrier: sets `slot`, which is a field of `closure`, to `value`, and publishes it.
/// Throws std::logic_error if the closure is static.
[[gnu::always_inline]] inline void store_slot(Mutator& mutator, Value closure, const Value& slot,
                                              Value value) {
  detail::before_storing(mutator, closure, slot, value);
  detail::store_release(slot, value);
}

/// Reads a slot that another thread may be writing: `load(cell->value)`, `load(array->at(i))`.
template <detail::ValueType V>
[[gnu::always_inline]] inline V load(const V& slot) {
  V value;
  static_cast<Value&>(value) = detail::load_acquire(slot);
  return value;
}

/// Sets a field by name: `store(mutator, cell, &Cell::value, list)`.
template <class T, class Field>
void store(Mutator& mutator, std::type_identity_t<Ref<T>> closure, Field T::*field,
           std::type_identity_t<Field> value) {
  const Field& slot = (*closure).*field;
  if constexpr (detail::ValueType<Field>) {
    store_slot(mutator, closure, slot, value);
  } else {
    if (!detail::is_in_a_generation(closure)) detail::throw_immutable(closure);
    const_cast<Field&>(slot) = value;
  }
}

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop
