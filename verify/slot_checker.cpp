#include "verify/slot_checker.hpp"

#include <absl/strings/str_format.h>

#include "closures/registry.hpp"
#include "thunkery/stack.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

namespace {

bool needs_tag(const Owner& owner, const Value& slot) {
  if (owner.closure == nullptr) return false;
  const auto field = static_cast<std::size_t>(&slot - owner.closure->fields());
  return field < 32 && (owner.closure->info()->details().tagged_mask >> field & 1U) != 0;
}

/// A frame of the embedder's own, whose table may be what is wrong.
bool is_in_a_compiled_frame(const Owner& owner) {
  return owner.closure != nullptr && owner.closure->info()->kind == Kind::frame &&
         !owner.closure->info()->has_length() &&
         owner.closure->info() != info_of<detail::RootFrame>();
}

Invariant tag_invariant(Value pointer) {
  const Kind kind = pointer.closure()->info()->kind;
  if (pointer.tag() == Tag::unknown) return Invariant::missing_tag;
  if (kind == Kind::constructor) return Invariant::wrong_constructor_tag;
  if (kind == Kind::function) return Invariant::wrong_arity_tag;
  return is_thunk(kind) ? Invariant::tagged_thunk : Invariant::misaligned_pointer;
}

Invariant barrier_invariant(const Owner& owner, const Value& slot) {
  if (owner.closure == nullptr) return Invariant::missed_root_barrier;
  const InfoTable& table = *owner.closure->info();
  if (table.kind == Kind::frame) return Invariant::missed_root_barrier;
  if (is_thunk(table.kind) && &slot == owner.closure->fields())
    return Invariant::missed_update_barrier;
  return table.kind == Kind::array ? Invariant::missed_array_barrier
                                   : Invariant::missed_field_barrier;
}

}  // namespace

void SlotChecker::check_static_target(const Owner& owner, const Value& slot) {
  if (registered_statics().contains(slot.address())) {
    if (looks_like_info_ptr(slot.closure()->info().header())) check_tag(owner, slot);
  } else if (slot.bits() == unwritten) {
    findings_.bad_slot(Invariant::uninitialised_field, owner, slot,
                       "is what was there before the closure was allocated");
  } else if (is_in_a_compiled_frame(owner)) {
    findings_.bad_slot(Invariant::frame_layout, owner, slot,
                       "is no value, but the frame's bitmap says that it is one");
  } else if (slot.address() == 0) {
    findings_.bad_slot(Invariant::null_pointer, owner, slot,
                       "is neither a pointer nor an immediate");
  } else {
    findings_.bad_slot(Invariant::wild_pointer, owner, slot,
                       "is in no heap and is not a registered static");
  }
}

void SlotChecker::check_unusual_tag(const Owner& owner, const Value& slot) {
  if (slot.tag() == Tag::unknown && !needs_tag(owner, slot)) return;
  findings_.bad_slot(
      tag_invariant(slot), owner, slot,
      absl::StrFormat("has tag %d, but the %s has tag %d", static_cast<int>(slot.tag()),
                      describe(*slot.closure()), static_cast<int>(slot.closure()->info()->tag)));
}

void SlotChecker::report_missed_barrier(const Owner& owner, const Value& slot) {
  findings_.bad_slot(barrier_invariant(owner, slot), owner, slot,
                     absl::StrFormat("is the young %s, and a minor collection would miss it",
                                     describe(*slot.closure())));
}

void SlotChecker::report_bad_target(const Owner& owner, const Value& slot,
                                    const gc::Block& target) {
  if (findings_.full() || index_.is_unreadable(slot.address())) return;
  if (target.chunk->heap != &heap_) {
    return findings_.bad_slot(Invariant::foreign_pointer, owner, slot, "is in another heap");
  }
  if (const auto ghost = heap_.collector.quarantine().ghost_at(slot.address())) {
    return findings_.bad_slot(Invariant::stale_pointer, owner, slot,
                              "points to " + describe(*ghost));
  }
  const gc::Block& first = gc::first_block_of(slot.address());
  const Closure* around =
      first.holds_closures() ? index_.closure_around(first, slot.address()) : nullptr;
  if (around == nullptr) {
    return findings_.bad_slot(Invariant::stale_pointer, owner, slot,
                              "is in the heap, but no closure is there now");
  }
  findings_.bad_slot(Invariant::interior_pointer, owner, slot,
                     absl::StrFormat("is %d bytes into the %s", slot.address() - address_of(around),
                                     describe(*around)));
}

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier
