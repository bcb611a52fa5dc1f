// Slots that other threads may be reading or writing.
#pragma once

#include <atomic>

#include "thunkery/value.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT::detail {

[[gnu::always_inline]] inline std::atomic_ref<Word> atomic_bits(const Value& slot) {
  return std::atomic_ref{const_cast<Word&>(reinterpret_cast<const Word&>(slot))};
}

[[gnu::always_inline]] inline Value load_acquire(const Value& slot) { return thk_load(to_c(slot)); }

[[gnu::always_inline]] inline void store_release(const Value& slot, Value value) {
  thk_publish(to_c(slot), value);
}

}  // namespace thunkery::inline THUNKERY_VARIANT::detail
#pragma GCC visibility pop
