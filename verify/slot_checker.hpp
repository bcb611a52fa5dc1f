// Tests one slot against the closure starts that the first pass found.
#pragma once

#include <cstdint>

#include "gc/heap_core.hpp"
#include "gc/memory/chunk_map.hpp"
#include "verify/closure_index.hpp"
#include "verify/findings.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

/// How a minor collection comes to see a slot.
enum class Seen : std::uint8_t { always, if_remembered, never };

class SlotChecker {
 public:
  SlotChecker(const gc::HeapCore& heap, const ClosureIndex& index, Findings& findings)
      : heap_{heap}, index_{index}, findings_{findings} {}

  [[gnu::always_inline]] void check(const Owner& owner, const Value& slot, Seen seen) {
    if (slot.is_immediate()) return;
    const gc::Block* block = gc::find_block(slot.address());
    if (block == nullptr) return check_static_target(owner, slot);
    if (block->chunk->heap != &heap_ || !block->holds_closures() ||
        !index_.is_start(*block, slot.address())) [[unlikely]] {
      return report_bad_target(owner, slot, *block);
    }
    check_tag(owner, slot);
    if (seen != Seen::always && detail::is_young(slot) &&
        (seen == Seen::never || !gc::RememberedSet::contains(slot))) [[unlikely]] {
      report_missed_barrier(owner, slot);
    }
  }

  void check_fields(const Closure& closure, Seen seen) {
    const Owner owner{.closure = &closure, .root = {}};
    closure.for_each_slot([&](const Value& slot) { check(owner, slot, seen); });
  }

  /// For a pointer that is not into a heap.
  void check_static_target(const Owner& owner, const Value& slot);

 private:
  void check_tag(const Owner& owner, const Value& slot) {
    if (slot.tag() != slot.closure()->info()->tag) check_unusual_tag(owner, slot);
  }
  void check_unusual_tag(const Owner& owner, const Value& slot);
  [[gnu::cold]] void report_missed_barrier(const Owner& owner, const Value& slot);
  [[gnu::cold]] void report_bad_target(const Owner& owner, const Value& slot,
                                       const gc::Block& target);

  const gc::HeapCore& heap_;
  const ClosureIndex& index_;
  Findings& findings_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier
