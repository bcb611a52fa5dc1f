// Slots that other threads may be reading or writing. On x86 these are plain moves.
#pragma once

#include <atomic>
#include "thunkery/value.hpp"

namespace thunkery::inline THUNKERY_VARIANT::detail {

[[gnu::always_inline]] inline std::atomic_ref<Word> atomic_bits(const Value& slot) {
  return std::atomic_ref{const_cast<Word&>(reinterpret_cast<const Word&>(slot))};
}

[[gnu::always_inline]] inline Value load_acquire(const Value& slot) {
  return Value::from_bits(atomic_bits(slot).load(std::memory_order_acquire));
}

[[gnu::always_inline]] inline void store_release(const Value& slot, Value value) {
  atomic_bits(slot).store(value.bits(), std::memory_order_release);
}

}  // namespace thunkery::inline THUNKERY_VARIANT::detail
