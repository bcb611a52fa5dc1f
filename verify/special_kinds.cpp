#include "verify/special_kinds.hpp"

#include <absl/strings/str_format.h>

#include "thunkery/function.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

SpecialKindChecker::SpecialKindChecker(const gc::HeapCore& heap, SlotChecker& slots,
                                       Findings& findings)
    : heap_{heap}, slots_{slots}, findings_{findings} {
  // The links are in the heap, so they may be corrupt too.
  for (auto list = heap.ephemerons.remembered; !list.empty();) {
    const Address address = list.pop().address();
    if (!remembered_ephemerons_.insert(address).second) break;
    if (!list.empty() && gc::find_block(gc::EphemeronView{address}.next().bits()) == nullptr) break;
  }
}

void SpecialKindChecker::check_slots(const Closure& closure, Seen seen) {
  const Kind kind = closure.info()->kind;
  if (is_thunk(kind)) return check_thunk(closure, seen);
  if (kind == Kind::ephemeron) return check_ephemeron(closure, seen);
  slots_.check_fields(closure, seen);
  if (kind != Kind::function) others_.push_back(&closure);
}

void SpecialKindChecker::check_thunk(const Closure& thunk, Seen seen) {
  const Value& state = thunk.fields()[0];
  const Owner owner{.closure = &thunk, .root = {}};
  thunk.for_each_slot([&](const Value& slot) {
    if (&slot != &state || detail::is_indirection(state)) slots_.check(owner, slot, seen);
  });
  if (state.is_evaluated() || detail::is_unevaluated(state)) return;
  (detail::is_blackhole(state) ? blackholes_ : others_).push_back(&thunk);
}

void SpecialKindChecker::check_ephemeron(const Closure& closure, Seen seen) {
  const gc::EphemeronView ephemeron{address_of(&closure)};
  if (ephemeron.is_empty()) return;
  if (seen != Seen::always) {
    seen = remembered_ephemerons_.contains(ephemeron.address()) ? Seen::always : Seen::never;
  }
  slots_.check({.closure = &closure, .root = {}}, ephemeron.key(), seen);
  slots_.check({.closure = &closure, .root = {}}, ephemeron.value(), seen);
}

void SpecialKindChecker::check_records() {
  const auto seen_if = [](bool is_young) { return is_young ? Seen::always : Seen::never; };
  heap_.resources.records().for_each([&](const gc::ResourceRecord& record, bool is_young) {
    slots_.check({.root = "the record of a resource"}, record.closure, seen_if(is_young));
    resources_.insert(&record);
  });
  heap_.identities.records().for_each([&](const gc::IdentityTable::Record& record, bool is_young) {
    const Owner owner{.root = "the table of identities"};
    slots_.check(owner, record.closure, seen_if(is_young));
    if (heap_.identities.find(record.closure) == &record) return;
    findings_.bad_slot(Invariant::side_record, owner, record.closure,
                       "is filed under another address");
  });
  Owner owner{.root = "the values of CAFs"};
  for (const gc::CafTable::Entry& entry : heap_.cafs.entries()) {
    slots_.check(owner, entry.value, seen_if(entry.is_listed_young));
    ++owner.root_index;
  }
}

void SpecialKindChecker::check_relations(StackChecker& stacks) {
  stacks.check_blackholes(blackholes_);
  for (const Closure* closure : others_) {
    if (is_thunk(closure->info()->kind)) check_indirection(*closure);
    if (closure->info()->kind == Kind::stack) stacks.check_closure(*closure);
    if (closure->info() == info_of<Resource>()) check_resource(*closure);
    if (closure->info() == info_of<detail::PartialApplication>())
      check_partial_application(*closure);
  }
}

void SpecialKindChecker::check_indirection(const Closure& thunk) {
  SideSet<const Closure*> path;
  for (const Closure* at = &thunk; is_thunk(at->info()->kind) && !ending_.contains(at);) {
    const Value state = at->fields()[0];
    if (state.is_evaluated() || !detail::is_indirection(state)) break;
    if (!path.insert(at).second) {
      findings_.bad_slot(Invariant::indirection_cycle, {.closure = at, .root = {}}, at->fields()[0],
                         "leads back to this thunk through indirections alone");
      break;
    }
    at = state.closure();
  }
  ending_.insert(path.begin(), path.end());
}

void SpecialKindChecker::check_partial_application(const Closure& closure) {
  const Value function = closure.length() != 0 ? closure.fields()[0] : Value{};
  const bool is_function =
      function.is_pointer() && function.closure()->info()->kind == Kind::function;
  if (is_function && closure.length() - 1 < arity(function)) return;
  findings_.bad_closure(
      Invariant::invalid_partial_application, closure,
      is_function
          ? absl::StrFormat("it holds %d arguments for the %s, which takes %d",
                            closure.length() - 1, describe(*function.closure()), arity(function))
          : "its first field is not a function");
}

void SpecialKindChecker::check_resource(const Closure& closure) {
  const gc::ResourceRecord* record = detail::payload_of<Resource>(address_of(&closure)).record;
  // Null if making it failed.
  if (record == nullptr || (resources_.contains(record) && record->closure == closure.value()))
    return;
  findings_.bad_closure(Invariant::side_record, closure,
                        absl::StrFormat("its record at %p does not belong to it", record));
}

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier
