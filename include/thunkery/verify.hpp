// The heap verifier. docs/verifier.md explains each invariant.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "thunkery/heap.hpp"
#include "thunkery/value.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

/// Whether `word` is the header of a registered table. Never faults, whatever the word.
bool looks_like_info_ptr(Word word);

/// Whether `value` points to a registered static closure, or into a heap at a word that looks
/// like a header. An immediate does not. Never faults, whatever the word, unless it lies in a heap
/// that another thread is using.
bool looks_like_closure_ptr(Value value);

enum class Invariant : std::uint8_t {
  null_pointer,
  wild_pointer,
  stale_pointer,
  interior_pointer,
  foreign_pointer,
  wrong_tag,
  missed_barrier,
  invalid_header,
  forwarding_header,
  closure_overrun,
  misaligned_closure,
  static_points_into_heap,
  blackhole_owner,
  indirection_cycle,
  invalid_partial_application,
  invalid_srt,
  side_record,
  block_accounting,
};

/// As in the manual, such as "missed-barrier".
std::string_view name(Invariant invariant);

struct Violation {
  Invariant invariant;
  /// The closure or frame at fault, or 0 for a root or a block.
  Address closure = 0;
  /// The address of the bad word, and the word itself.
  Address slot = 0;
  Word word = 0;
  /// Where the word is, such as "field 1 of Cons at 0x7f3a40001018".
  std::string place;
  /// What is wrong with it.
  std::string problem;
  /// Such as "before collection 12, so it arose in the mutator". Empty from verify().
  std::string when;
};

/// A few lines for a person, ending with the likely cause.
std::string to_string(const Violation& violation);

/// Checks every closure, root and static now. Changes nothing, and stops after 100 violations.
/// Any thread may call it. It stops the others, and is a safe point if they may collect.
[[nodiscard]] std::vector<Violation> verify(Heap& heap);

/// Under the `verify` option, violations are printed and the process aborts. A handler runs in
/// place of the printing. It may exit, or throw out of the safe point; if it returns, the
/// process aborts.
void set_violation_handler(Heap& heap, std::function<void(std::span<const Violation>)> handler);

}  // namespace thunkery::inline THUNKERY_VARIANT
