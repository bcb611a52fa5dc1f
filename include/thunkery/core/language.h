// The headers in core/ hold the representation and the inline fast paths, once for C and C++.
// This one has what the two languages spell differently.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "thunkery/variant.h"

#ifdef __cplusplus
#define THK_INLINE [[gnu::always_inline]] inline
#define THK_CONSTEXPR THK_INLINE constexpr
#define THK_NOEXCEPT noexcept
#define THK_BEGIN_DECLARATIONS _Pragma("GCC visibility push(default)") extern "C" {
#define THK_END_DECLARATIONS \
  }                          \
  _Pragma("GCC visibility pop")
/// Starts the library's definition of one C function. In a namespace, GCC does not give that the
/// visibility of its declaration, so definitions need this or the two macros above.
#define THK_EXPORT extern "C" [[gnu::visibility("default")]]
#else
#define THK_INLINE __attribute__((always_inline, unused)) static inline
#define THK_CONSTEXPR THK_INLINE
#define THK_NOEXCEPT
#define THK_BEGIN_DECLARATIONS _Pragma("GCC visibility push(default)")
#define THK_END_DECLARATIONS _Pragma("GCC visibility pop")
#endif

#define THK_COLD __attribute__((cold))
#define THK_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define THK_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/// Ends a declaration whose link name has the variant's name after it.
#define THK_LINK(name) __asm__(#name "_" THK_VARIANT_NAME)

#define THK_PASTE(a, b) THK_PASTE_TOKENS(a, b)
#define THK_PASTE_TOKENS(a, b) a##_##b
#define THK_QUOTE(tokens) THK_QUOTE_TOKENS(tokens)
#define THK_QUOTE_TOKENS(tokens) #tokens

/// A word that other threads, and signal handlers, read and write. It is the same struct in both
/// languages, so that link-time optimisation knows that their accesses can meet.
typedef struct thk_atomic {
  uintptr_t bits;
#ifdef __cplusplus
  [[nodiscard]] THK_INLINE uintptr_t load(int order = __ATOMIC_SEQ_CST) const {
    return __atomic_load_n(&bits, order);
  }
  THK_INLINE void store(uintptr_t word, int order = __ATOMIC_SEQ_CST) {
    __atomic_store_n(&bits, word, order);
  }
#endif
} thk_atomic;

THK_INLINE uintptr_t thk_load_relaxed(const thk_atomic* atomic) {
  return __atomic_load_n(&atomic->bits, __ATOMIC_RELAXED);
}
