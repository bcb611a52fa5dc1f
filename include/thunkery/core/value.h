// The representation of values. No other file knows a width.
#pragma once

#include "thunkery/core/language.h"

THK_BEGIN_DECLARATIONS

/// The unit of the heap: a value, a header or a length. And a signed integer that fills one.
#if THK_COMPACT_WORDS
typedef uint32_t thk_word;
typedef int32_t thk_int;
#else
typedef uintptr_t thk_word;
typedef intptr_t thk_int;
#endif

// With 64-bit words (32-bit words have one tag bit fewer):
//
//                default                     odd
//   pointer      address         | t t t     address       | t t 0
//   immediate    61-bit integer  | 1 1 1     63-bit integer    | 1
#define THK_WORD_SIZE sizeof(thk_word)
#define THK_TAG_BITS (THK_WORD_SIZE == 8 ? 3 : 2)
#define THK_TAG_MASK ((thk_word)THK_WORD_SIZE - 1)
#define THK_TAG_SHIFT (THK_ODD_IMMEDIATES ? 1 : 0)
#define THK_IMMEDIATE_SHIFT (THK_ODD_IMMEDIATES ? 1 : THK_TAG_BITS)
#define THK_IMMEDIATE_MASK (((thk_word)1 << THK_IMMEDIATE_SHIFT) - 1)

#define THK_MAX_INTEGER ((thk_int)((thk_word)-1 >> (THK_IMMEDIATE_SHIFT + 1)))
#define THK_MIN_INTEGER (-THK_MAX_INTEGER - 1)

/// Tag 0 says that a pointer is not known to be evaluated. This one says that it is, and to read
/// the table for more. Those between are exact.
#define THK_LAST_TAG ((unsigned)(THK_ODD_IMMEDIATES ? THK_TAG_MASK >> 1 : THK_TAG_MASK - 1))
/// The tag of the constructor at `index`, from 0, among the non-nullary ones of its type.
#define THK_CONSTRUCTOR_TAG(index) \
  ((index) + 1 < THK_LAST_TAG + 1 ? (unsigned)(index) + 1 : THK_LAST_TAG)
/// The tag of a function. An arity of 0 means that it is in the closure.
#define THK_ARITY_TAG(arity) ((arity) == 0 ? THK_LAST_TAG : THK_CONSTRUCTOR_TAG((arity)-1))

/// One word: an immediate, or a tagged pointer to a closure. A collection moves closures, so a
/// pointer is stale after one unless it was in a root. A word of zeros is not a value.
typedef struct thk_value {
  thk_word bits;
} thk_value;

THK_CONSTEXPR thk_value thk_from_bits(thk_word bits) {
  const thk_value value = {bits};
  return value;
}

/// An immediate: a small integer, or a nullary constructor by number. It wraps around.
THK_CONSTEXPR thk_value thk_integer(thk_int n) {
  return thk_from_bits((thk_word)n << THK_IMMEDIATE_SHIFT | THK_IMMEDIATE_MASK);
}
THK_CONSTEXPR thk_value thk_pointer(uintptr_t closure, unsigned tag) {
  return thk_from_bits((thk_word)closure + ((thk_word)tag << THK_TAG_SHIFT));
}

THK_CONSTEXPR bool thk_is_immediate(thk_value value) {
  return (~value.bits & THK_IMMEDIATE_MASK) == 0;
}
/// Whether it is an immediate or has a tag. If not, it may be a thunk.
THK_CONSTEXPR bool thk_is_evaluated(thk_value value) { return (value.bits & THK_TAG_MASK) != 0; }
THK_CONSTEXPR bool thk_has_tag(thk_value value, unsigned tag) {
  return (value.bits & THK_TAG_MASK) == (thk_word)tag << THK_TAG_SHIFT;
}

/// Requires an immediate.
THK_CONSTEXPR thk_int thk_as_integer(thk_value value) {
  return (thk_int)value.bits >> THK_IMMEDIATE_SHIFT;
}

/// These two require a pointer.
THK_CONSTEXPR unsigned thk_tag(thk_value value) {
  return (unsigned)(value.bits & THK_TAG_MASK) >> THK_TAG_SHIFT;
}
THK_CONSTEXPR uintptr_t thk_address(thk_value value) { return value.bits & ~THK_TAG_MASK; }

/// Identity: the same immediate or the same closure, whatever the tags.
THK_CONSTEXPR bool thk_same(thk_value a, thk_value b) {
  return a.bits == b.bits ||
         (!thk_is_immediate(a) && !thk_is_immediate(b) && thk_address(a) == thk_address(b));
}

THK_INLINE thk_word* thk_words_at(uintptr_t address) {
  return (thk_word*)address;  // NOLINT(performance-no-int-to-ptr)
}

// For slots that other threads may be reading or writing. On x86 these are plain moves.

THK_INLINE thk_value thk_load(const thk_value* slot) {
  return thk_from_bits(__atomic_load_n((const thk_word*)slot, __ATOMIC_ACQUIRE));
}
THK_INLINE void thk_publish(const thk_value* slot, thk_value value) {
  __atomic_store_n((thk_word*)slot, value.bits, __ATOMIC_RELEASE);
}

THK_END_DECLARATIONS
