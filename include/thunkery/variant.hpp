// What the variant and the target decide, as constants.
#pragma once

#include "thunkery/variant.h"

namespace thunkery::inline THUNKERY_VARIANT {

inline constexpr bool compact_words = THK_COMPACT_WORDS != 0;
inline constexpr bool odd_immediates = THK_ODD_IMMEDIATES != 0;
inline constexpr bool tables_next_to_code = THK_TABLES_NEXT_TO_CODE != 0;

// Named here, ahead of the public declarations, so that a shared library does not export them.
namespace gc {
struct Chunk;
class HeapCore;
class MutatorCore;
struct ResourceRecord;
class StackCore;
}  // namespace gc

}  // namespace thunkery::inline THUNKERY_VARIANT
