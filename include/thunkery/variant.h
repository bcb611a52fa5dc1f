/* Which of the four representations this build uses. The CMake target, or pkg-config, sets the
   macro. C, C++ and assembly can all include this. */
#pragma once

/* THUNKERY_VARIANT and THK_VARIANT_NAME go into link names, so a client that was built for another
   variant fails to link. */
#if defined(THUNKERY_COMPACT) + defined(THUNKERY_ODD) + defined(THUNKERY_SEPARATE) > 1
#error "Define at most one of THUNKERY_COMPACT, THUNKERY_ODD and THUNKERY_SEPARATE."
#elif defined(THUNKERY_COMPACT)
#define THUNKERY_VARIANT compact_variant
#define THK_VARIANT_NAME "compact"
#elif defined(THUNKERY_ODD)
#define THUNKERY_VARIANT odd_variant
#define THK_VARIANT_NAME "odd"
#elif defined(THUNKERY_SEPARATE)
#define THUNKERY_VARIANT separate_variant
#define THK_VARIANT_NAME "separate"
#else
#define THUNKERY_VARIANT default_variant
#define THK_VARIANT_NAME "default"
#endif

#ifdef THUNKERY_COMPACT
#define THK_COMPACT_WORDS 1
#else
#define THK_COMPACT_WORDS 0
#endif

#ifdef THUNKERY_ODD
#define THK_ODD_IMMEDIATES 1
#else
#define THK_ODD_IMMEDIATES 0
#endif

/* A table can precede its code only where a function pointer can be the even address of that code.
   On big-endian PowerPC64 it is that of a descriptor, and a processor with only Thumb has none. */
#if !defined(THUNKERY_COMPACT) && !defined(THUNKERY_SEPARATE) &&                               \
    (defined(__x86_64__) || defined(__i386__) || defined(__aarch64__) || defined(__sparc__) || \
     (defined(__arm__) && defined(__ARM_ARCH_ISA_ARM)))
#define THK_TABLES_NEXT_TO_CODE 1
#else
#define THK_TABLES_NEXT_TO_CODE 0
#endif
