// Which of the four representations this build uses. The CMake target sets the macro.
#pragma once

// THUNKERY_VARIANT names an inline namespace, so a client built for another variant fails to link.
#if defined(THUNKERY_COMPACT) + defined(THUNKERY_ODD) + defined(THUNKERY_SEPARATE) > 1
#error "Define at most one of THUNKERY_COMPACT, THUNKERY_ODD and THUNKERY_SEPARATE."
#elif defined(THUNKERY_COMPACT)
#define THUNKERY_VARIANT compact_variant
#elif defined(THUNKERY_ODD)
#define THUNKERY_VARIANT odd_variant
#elif defined(THUNKERY_SEPARATE)
#define THUNKERY_VARIANT separate_variant
#else
#define THUNKERY_VARIANT default_variant
#endif

// A table can precede its code only where a function pointer is the even address of that code.
#if !defined(THUNKERY_COMPACT) && !defined(THUNKERY_SEPARATE) && \
    (defined(__x86_64__) || defined(__i386__) || defined(__aarch64__))
#define THUNKERY_TABLES_NEXT_TO_CODE 1
#else
#define THUNKERY_TABLES_NEXT_TO_CODE 0
#endif

namespace thunkery::inline THUNKERY_VARIANT {

#ifdef THUNKERY_COMPACT
inline constexpr bool compact_words = true;
#else
inline constexpr bool compact_words = false;
#endif

#ifdef THUNKERY_ODD
inline constexpr bool odd_immediates = true;
#else
inline constexpr bool odd_immediates = false;
#endif

inline constexpr bool tables_next_to_code = THUNKERY_TABLES_NEXT_TO_CODE != 0;

}  // namespace thunkery::inline THUNKERY_VARIANT
