// Slots that share a cell of a bitmap, so that they can be dealt with at once.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "gc/memory/block.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

struct SlotGroup {
  static SlotGroup of(const Value& slot) { return {const_cast<Value*>(&slot), 1}; }

  Value* first;
  /// Bit i stands for `first[i]`.
  std::uint64_t members;
};

/// Cuts `slots` into groups.
[[gnu::always_inline]] inline void for_each_group(std::span<Value> slots, auto visit) {
  while (!slots.empty()) {
    const std::size_t count =
        std::min(slots.size(), 64 - word_in_block(address_of(slots.data())) % 64);
    visit(SlotGroup{slots.data(), UINT64_MAX >> (64 - count)});
    slots = slots.subspan(count);
  }
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
