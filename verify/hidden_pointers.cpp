#include "verify/hidden_pointers.hpp"

#include <absl/strings/str_format.h>

namespace thunkery::inline THUNKERY_VARIANT::verifier {

void HiddenPointers::look_at(const Closure& closure) {
  const InfoTable& table = *closure.info();
  // An ephemeron's pointers are raw on purpose.
  if (table.has_length() || table.kind == Kind::ephemeron) return;
  for (std::size_t field = 0; field < table.payload_words; ++field) {
    if (!closure.holds_value(field)) look_at(closure, field);
  }
}

void HiddenPointers::suspect(const Closure& closure, std::size_t field) {
  const Value word = closure.fields()[field];
  const Closure* target = index_.closure_at(word);
  // The address of a closure that never moves is a fair thing to hold.
  if (target == nullptr || !gc::block_of(word.address()).can_move() ||
      word.tag() != target->info()->tag)
    return;
  ++suspects_.try_emplace({closure.info().header(), field}, Suspect{&closure})
        .first->second.pointers;
}

void HiddenPointers::count(const Closure& closure, std::size_t field) {
  const auto found = suspects_.find({closure.info().header(), field});
  if (found != suspects_.end()) ++found->second.closures;
}

void HiddenPointers::report(Findings& findings) const {
  for (const auto& [key, suspect] : suspects_) {
    if (2 * suspect.pointers < suspect.closures) continue;
    findings.bad_slot(
        Invariant::hidden_pointer, {.closure = suspect.example, .root = {}},
        suspect.example->fields()[key.second],
        absl::StrFormat("is declared raw, but points to a closure, as it does in %d of %d like it",
                        suspect.pointers, suspect.closures));
  }
}

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier
