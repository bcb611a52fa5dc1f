#include "verify/slot_checker.hpp"
#include <absl/strings/str_format.h>
#include "closures/registry.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

namespace {

bool needs_tag(const Owner& owner, const Value& slot) {
  if (owner.closure == nullptr) return false;
  const auto field = static_cast<std::size_t>(&slot - owner.closure->fields());
  return field < 32 && (owner.closure->info()->details().tagged_mask >> field & 1U) != 0;
}

}  // namespace

void SlotChecker::check_static_target(const Owner& owner, const Value& slot) {
  if (slot.address() == 0) {
    findings_.bad_slot(Invariant::null_pointer, owner, slot,
                       "is neither a pointer nor an immediate");
  } else if (!registered_statics().contains(slot.address())) {
    findings_.bad_slot(Invariant::wild_pointer, owner, slot,
                       "is in no heap and is not a registered static");
  } else if (looks_like_info_ptr(slot.closure()->info().header())) {
    check_tag(owner, slot);
  }
}

void SlotChecker::check_unusual_tag(const Owner& owner, const Value& slot) {
  if (slot.tag() == Tag::unknown && !needs_tag(owner, slot)) return;
  findings_.bad_slot(
      Invariant::wrong_tag, owner, slot,
      absl::StrFormat("has tag %d, but the %s has tag %d", static_cast<int>(slot.tag()),
                      describe(*slot.closure()), static_cast<int>(slot.closure()->info()->tag)));
}

void SlotChecker::report_missed_barrier(const Owner& owner, const Value& slot) {
  findings_.bad_slot(Invariant::missed_barrier, owner, slot,
                     absl::StrFormat("is the young %s, and a minor collection would miss it",
                                     describe(*slot.closure())));
}

void SlotChecker::report_bad_target(const Owner& owner, const Value& slot,
                                    const gc::Block& target) {
  if (findings_.full() || index_.is_unreadable(slot.address())) return;
  if (target.chunk->heap != &heap_) {
    return findings_.bad_slot(Invariant::foreign_pointer, owner, slot, "is in another heap");
  }
  const gc::Block* first = &target;
  while (first->use == gc::BlockUse::large_tail)
    first = &gc::block_of(first->start - gc::block_size);
  const Closure* around =
      first->holds_closures() ? index_.closure_around(*first, slot.address()) : nullptr;
  if (around == nullptr) {
    return findings_.bad_slot(Invariant::stale_pointer, owner, slot,
                              "is in the heap, but no closure is there now");
  }
  findings_.bad_slot(Invariant::interior_pointer, owner, slot,
                     absl::StrFormat("is %d bytes into the %s", slot.address() - address_of(around),
                                     describe(*around)));
}

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier
