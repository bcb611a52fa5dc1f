#include "verify/findings.hpp"

#include <absl/strings/escaping.h>
#include <absl/strings/str_format.h>

#include <utility>

namespace thunkery::inline THUNKERY_VARIANT::verifier {
namespace {

/// Names come from the embedder, and must not break a report's lines.
std::string printable(std::string_view name) {
  return absl::Utf8SafeCHexEscape({name.data(), name.size()});
}

}  // namespace

std::string describe(const Closure& closure) {
  return absl::StrFormat("%s%s at %p", closure.info()->kind == Kind::frame ? "frame " : "",
                         printable(closure.info()->name()), &closure);
}

void Findings::bad_slot(Invariant invariant, const Owner& owner, const Value& slot,
                        std::string_view problem) {
  if (full()) return;
  std::string place = owner.closure != nullptr
                          ? absl::StrFormat("field %d of %s", &slot - owner.closure->fields(),
                                            describe(*owner.closure))
                          : absl::StrFormat("root %d of \"%s\", at %p", owner.root_index,
                                            printable(owner.root), &slot);
  violations_.push_back({.invariant = invariant,
                         .closure = address_of(owner.closure),
                         .slot = address_of(&slot),
                         .word = slot.bits(),
                         .place = std::move(place),
                         .problem = absl::StrFormat("%#x %s", slot.bits(), problem),
                         .when = {}});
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
       .problem = absl::StrFormat("%#x %s", header, problem),
       .when = {}});
}

void Findings::bad_closure(Invariant invariant, const Closure& closure, std::string problem) {
  if (full()) return;
  violations_.push_back({.invariant = invariant,
                         .closure = address_of(&closure),
                         .place = describe(closure),
                         .problem = std::move(problem),
                         .when = {}});
}

void Findings::bad_accounting(std::string place, std::string problem) {
  if (full()) return;
  violations_.push_back({.invariant = Invariant::block_accounting,
                         .place = std::move(place),
                         .problem = std::move(problem),
                         .when = {}});
}

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier
