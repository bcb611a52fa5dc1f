// Sharing mutable slots between threads.
//
// Every store publishes: a thread that reads the value with load() sees all that was written before
// it was stored. None of these calls is a safe point.
#pragma once

#include <cstddef>
#include <type_traits>

#include "thunkery/array.hpp"
#include "thunkery/detail/atomic_slot.hpp"
#include "thunkery/thunk.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

/// Sets `slot`, a field of `closure`, to `desired` if it holds `expected`; or else sets `expected`
/// to what it holds. Tags do not count, and a thunk that has a value counts as that value.
/// Sequentially consistent, and never fails spuriously.
inline bool compare_and_swap_slot(Mutator& mutator, Value closure, const Value& slot,
                                  Value& expected, Value desired) {
  detail::before_storing(mutator, closure, slot, desired);
  for (Word held = expected.bits();
       !detail::atomic_bits(slot).compare_exchange_strong(held, desired.bits());) {
    if (peek(Value::from_bits(held)) == peek(expected)) continue;
    expected = Value::from_bits(held);
    return false;
  }
  return true;
}

/// The same for a field by name.
template <class T, detail::ValueType Field>
bool compare_and_swap(Mutator& mutator, std::type_identity_t<Ref<T>> closure, Field T::*field,
                      std::type_identity_t<Field>& expected, std::type_identity_t<Field> desired) {
  return compare_and_swap_slot(mutator, closure, (*closure).*field, expected, desired);
}

/// The same for an element. Throws std::out_of_range.
inline bool compare_and_swap(Mutator& mutator, Ref<Array> array, std::size_t index, Value& expected,
                             Value desired) {
  return compare_and_swap_slot(mutator, array, array->at(index), expected, desired);
}

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop
