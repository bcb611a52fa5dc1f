// Injecting one fault into a sound heap.
#pragma once

#include <cstring>

#include "tests/support/lazy.hpp"

namespace thunkery::test {

/// Breaks one word at a time, expects exactly one report of it, and mends it again.
class CorruptionTest : public LazyHeapTest {
 protected:
  /// The report must name the word that was broken, or else `shows_at`, or be about a whole
  /// closure.
  Violation expect_report(Invariant invariant, const void* slot, Word bad,
                          const void* shows_at = nullptr) {
    Word good = 0;
    std::memcpy(&good, slot, word_size);
    std::memcpy(const_cast<void*>(slot), &bad, word_size);
    const std::vector<Violation> found = verify(heap);
    std::memcpy(const_cast<void*>(slot), &good, word_size);

    EXPECT_EQ(found.size(), 1U) << (found.empty() ? "" : to_string(found.back()));
    if (found.empty()) return {};
    EXPECT_EQ(name(found[0].invariant), name(invariant)) << to_string(found[0]);
    if (found[0].slot == 0) {
      EXPECT_LT(address_of(slot) - found[0].closure, 8 * word_size) << to_string(found[0]);
    } else {
      EXPECT_EQ(found[0].slot, address_of(shows_at != nullptr ? shows_at : slot))
          << to_string(found[0]);
    }
    return found[0];
  }
};

}  // namespace thunkery::test
