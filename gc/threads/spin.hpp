// Hints to the processor, and waiting for what will happen sooner than a thread could be woken.
#pragma once

#include <chrono>

#include "thunkery/variant.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

inline void relax() {
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#endif
}

/// Takes a cache line from any other processor that has it.
inline void prefetch_to_own(const void* address) {
#if defined(__x86_64__)
  // GCC emits this only with -mprfchw, though every x86-64 processor takes it.
  asm("prefetchw (%0)" : : "r"(address));
#else
  __builtin_prefetch(address, 1);
#endif
}

/// False if `is_over()` has not become true in about the time that it takes to sleep and wake.
template <class Condition>
bool spin_until(Condition is_over,
                std::chrono::microseconds patience = std::chrono::microseconds{50}) {
  if (is_over()) return true;
  const auto deadline = std::chrono::steady_clock::now() + patience;
  do {
    for (int i = 0; i < 16; ++i) {
      relax();
      if (is_over()) return true;
    }
  } while (std::chrono::steady_clock::now() < deadline);
  return false;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
