#include "verify/statics.hpp"

#include <absl/strings/str_format.h>

#include "closures/registry.hpp"
#include "closures/static_references.hpp"
#include "thunkery/detail/thunk_state.hpp"
#include "verify/headers.hpp"
#include "verify/names.hpp"
#include "verify/readable.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

namespace {

void check_static(const Closure& closure, std::size_t words, SlotChecker& slots,
                  Findings& findings) {
  if (!check_header(closure, false, nullptr, findings)) return;
  if (size_within(closure, words) != words) {
    return findings.bad_header(
        Invariant::closure_overrun, closure, nullptr,
        absl::StrFormat("starts %s, which was registered with %d words", describe(closure), words));
  }
  const Owner owner{.closure = &closure, .root = {}};
  const Value* state = is_thunk(closure.info()->kind) ? closure.fields() : nullptr;
  closure.for_each_slot([&](const Value& slot) {
    if (slot.is_immediate() || (&slot == state && detail::is_unevaluated(slot))) return;
    if (gc::find_block(slot.address()) == nullptr) return slots.check_static_target(owner, slot);
    findings.bad_slot(Invariant::static_points_into_heap, owner, slot,
                      "is in a heap, where no collection will see this pointer to it");
  });
}

void check_srt(const Srt& table, Findings& findings) {
  Owner owner{.root = "the statics of an SRT"};
  for (const Value* slot : table.statics()) {
    if (slot->is_pointer() && slot->bits() != 0 &&
        !registered_statics().contains(slot->address())) {
      findings.bad_slot(Invariant::invalid_srt, owner, *slot, "is not a static closure");
    }
    ++owner.root_index;
  }
}

}  // namespace

void check_statics(SlotChecker& slots, Findings& findings) {
  for (const auto& [address, words] : registered_statics().members()) {
    check_static(*pointer_to<const Closure>(address), words, slots, findings);
  }
  static_references().visit_all_tables([&](const Srt& table) { check_srt(table, findings); });
}

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier
