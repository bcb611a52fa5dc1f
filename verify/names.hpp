// Short texts for closures and words. Any word will do.
#pragma once

#include <string>
#include <string_view>

#include "thunkery/closure.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

/// What `verify` fills fresh memory with. It is even, and is no address.
inline constexpr auto unwritten = static_cast<Word>(0xBAAD'F00D'0000'BAA0);

/// Names come from the embedder, and must not break a report's lines.
std::string printable(std::string_view name);

inline constexpr const char* variant_namespace = THK_QUOTE(THUNKERY_VARIANT) "::";

/// A symbol as the embedder would write it.
std::string without_variant(std::string_view symbol);

/// Such as "Cons at 0x7f3a40001018". Requires a valid header.
std::string describe(const Closure& closure);

/// Such as "a pointer with tag 1 to Cons at 0x7f3a40001018, in the young generation".
std::string decode(Word word);

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier
