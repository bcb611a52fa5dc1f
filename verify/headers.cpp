#include "verify/headers.hpp"

#include <cstring>

#include "closures/process/symbols.hpp"
#include "closures/tables.hpp"
#include "gc/memory/chunk_map.hpp"
#include "verify/readable.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

namespace {

/// Whether the word is more likely one element too many of `previous` than a damaged header.
bool has_spilled_from(const Closure& previous, Word word) {
  if (word == unwritten) return false;
  if (previous.info()->has_length()) return true;
  const Value value = Value::from_bits(word);
  const bool looks_forwarded = word % word_size == 1;
  return value.is_immediate() || (!looks_forwarded && readable_closure(value.address()) != nullptr);
}

/// Whether it is bytes whose last word has no terminator. A header that follows and has lost only a
/// byte or two still points among tables, and may well look like an unregistered one.
bool is_full_of_text(const Closure& closure) {
  if (closure.info()->layout != Layout::bytes || closure.field_count() == 0) return false;
  const Word* last = closure.raw_fields() + closure.field_count() - 1;
  return std::memchr(last, 0, word_size) == nullptr;
}

void diagnose(const Closure& closure, bool is_frame, const Closure* previous, Findings& findings) {
  const Word header = closure.info().header();
  const auto report = [&](Invariant invariant, std::string_view problem) {
    findings.bad_header(invariant, closure, previous, problem);
  };
  const auto blame_previous = [&](Invariant invariant, std::string_view problem) {
    findings.bad_slot(invariant, {.closure = previous, .root = {}},
                      *pointer_to<const Value>(address_of(&closure)), problem);
  };

  const auto blame_overflow = [&] {
    blame_previous(Invariant::write_past_end,
                   "is past the closure's end, where the next header should be");
  };

  if (previous != nullptr && !is_frame && is_full_of_text(*previous)) return blame_overflow();
  if (const auto displacement = displacement_of(header)) {
    report(Invariant::displaced_info_table, "has no info table before it: " + *displacement);
  } else if (const auto name = name_of_unregistered_table(header)) {
    report(Invariant::unregistered_info_table,
           "is the table of " + printable(*name) + ", which was never registered");
  } else if (previous != nullptr && is_frame) {
    blame_previous(Invariant::frame_layout,
                   "should be the header of the next frame, so this one is longer or shorter than "
                   "its table says");
  } else if (is_frame) {
    report(Invariant::wrong_frame_size,
           "is at the top of a stack and is not an info table, so the stack pointer is not at a "
           "frame");
  } else if (previous != nullptr && has_spilled_from(*previous, header)) {
    blame_overflow();
  } else if (closure.is_forwarded() && gc::find_block(header) != nullptr) {
    report(Invariant::forwarding_header, "is a forwarding address, but no collection is running");
  } else {
    report(Invariant::invalid_info_table, "is not an info table");
  }
}

}  // namespace

bool check_header(const Closure& closure, bool is_frame, const Closure* previous,
                  Findings& findings) {
  if (!looks_like_info_ptr(closure.info().header())) {
    if (!findings.full()) diagnose(closure, is_frame, previous, findings);
    return false;
  }
  if ((closure.info()->kind == Kind::frame) == is_frame) return true;
  findings.bad_header(Invariant::invalid_info_table, closure, previous,
                      is_frame ? "is the table of a closure, but this is a stack"
                               : "is the table of a frame, but this is not a stack");
  return false;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier
