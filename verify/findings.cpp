#include "verify/findings.hpp"

#include <absl/strings/str_format.h>

#include <utility>

#include "closures/process/symbols.hpp"
#include "verify/readable.hpp"
#include "verify/show.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

std::string describe(const Owner& root) {
  return absl::StrFormat("root %d of \"%s\"", root.root_index, printable(root.root));
}

std::string describe(const gc::Quarantine::Ghost& ghost) {
  if (ghost.closure == 0)
    return absl::StrFormat("memory that collection %d freed", ghost.collection);
  return absl::StrFormat("the %s at %#x, which collection %d %s", printable(ghost.info->name()),
                         ghost.closure, ghost.collection,
                         ghost.was_moved ? "moved" : "found unreachable and freed");
}

void describe_table(Violation& violation, Word header) {
  // The header of a table that is data points just past its symbol.
  const bool is_data = looks_like_info_ptr(header) &&
                       (!tables_next_to_code || Info { header } -> kind < Kind::function);
  const Symbol symbol = symbol_at(header - (is_data ? 1 : 0));
  violation.info_symbol = printable(without_variant(symbol.name));
  violation.info_object = printable(symbol.object);
}

void describe_closure(Violation& violation) {
  if (violation.closure == 0) return;
  if (const Closure* closure = readable_closure(violation.closure))
    violation.contents = show_closure(*closure, 1);
  describe_table(violation, *pointer_to<Word>(violation.closure));
}

std::vector<Violation> Findings::take() {
  for (Violation& violation : violations_) {
    if (violation.slot != 0) violation.decoded = decode(violation.word);
    describe_closure(violation);
  }
  return std::move(violations_);
}

void Findings::bad_slot(Invariant invariant, const Owner& owner, const Value& slot,
                        std::string_view problem) {
  if (full()) return;
  std::string place = owner.closure != nullptr
                          ? absl::StrFormat("field %d of %s", &slot - owner.closure->fields(),
                                            describe(*owner.closure))
                          : absl::StrFormat("%s, at %p", describe(owner), &slot);
  violations_.push_back({.invariant = invariant,
                         .closure = address_of(owner.closure),
                         .slot = address_of(&slot),
                         .word = slot.bits(),
                         .place = std::move(place),
                         .problem = absl::StrFormat("%#x %s", slot.bits(), problem)});
}

void Findings::bad_header(Invariant invariant, const Closure& closure, const Closure* previous,
                          std::string_view problem) {
  if (full()) return;
  const Word header = closure.info().header();
  violations_.push_back(
      {.invariant = invariant,
       .closure = address_of(&closure),
       .slot = address_of(&closure),
       .word = header,
       .place = absl::StrFormat("the header at %p%s", &closure,
                                previous != nullptr ? ", just after " + describe(*previous) : ""),
       .problem = absl::StrFormat("%#x %s", header, problem)});
}

void Findings::bad_closure(Invariant invariant, const Closure& closure, std::string problem) {
  if (full()) return;
  violations_.push_back({.invariant = invariant,
                         .closure = address_of(&closure),
                         .place = describe(closure),
                         .problem = std::move(problem)});
}

void Findings::bad_accounting(std::string place, std::string problem) {
  if (full()) return;
  violations_.push_back({.invariant = Invariant::block_accounting,
                         .place = std::move(place),
                         .problem = std::move(problem)});
}

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier
