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

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

/// Whether `word` is the header of a registered table. Never faults, whatever the word.
bool looks_like_info_ptr(Word word);

/// Whether `value` points to a registered static closure, or into a heap at a word that looks
/// like a header. An immediate does not. Never faults, whatever the word, unless it lies in a heap
/// that another thread is using.
bool looks_like_closure_ptr(Value value);

enum class Invariant : std::uint8_t {
  // Pointers.
  null_pointer,
  wild_pointer,
  misaligned_pointer,
  interior_pointer,
  stale_pointer,
  foreign_pointer,
  uninitialised_field,
  hidden_pointer,
  // Tags.
  wrong_constructor_tag,
  wrong_arity_tag,
  tagged_thunk,
  missing_tag,
  // Barriers.
  missed_field_barrier,
  missed_array_barrier,
  missed_update_barrier,
  missed_root_barrier,
  // Headers and sizes.
  forwarding_header,
  invalid_info_table,
  unregistered_info_table,
  displaced_info_table,
  write_past_end,
  closure_overrun,
  misaligned_closure,
  frame_layout,
  wrong_frame_size,
  reservation_overrun,
  // Evaluation.
  blackhole_owner,
  indirection_cycle,
  invalid_partial_application,
  // Statics and roots.
  static_points_into_heap,
  invalid_srt,
  caf_missing_from_srt,
  freed_handle,
  freed_stable_pointer,
  use_in_foreign_call,
  wrong_thread,
  // The library's own records.
  side_record,
  block_accounting,
};

/// As in the manual, such as "missed-array-barrier".
std::string_view name(Invariant invariant);

/// The API whose names a cure is given in.
enum class Language : std::uint8_t { cpp, c };
/// The usual cause, and its cure.
std::string_view likely_cause(Invariant invariant, Language language = Language::cpp);
/// A warning may be chance, or may cost only time. It stops nothing.
bool is_warning(Invariant invariant);

/// Text fields that do not apply are empty.
struct Violation {
  enum class Origin : std::uint8_t { mutator, collector };

  Invariant invariant;
  /// The closure or frame at fault, or 0 for a root or a block.
  Address closure = 0;
  /// The address of the bad word, and the word itself.
  Address slot = 0;
  Word word = 0;
  /// Where the word is, such as "field 1 of Cons at 0x7f3a40001018", and what is wrong with it.
  std::string place{};
  std::string problem{};

  /// The word, taken apart.
  std::string decoded{};
  /// The closure with its fields, as show() gives it.
  std::string contents{};
  /// The symbol that the closure's header points to, and the file that defines it.
  std::string info_symbol{};
  std::string info_object{};
  /// From a root to the closure, as retaining_path() gives it.
  std::vector<std::string> path{};

  /// The collection before, during or after which it was found; 0 if it was found elsewhere.
  std::uint64_t collection = 0;
  Origin origin = Origin::mutator;
  /// Such as "before collection 12, so it arose in the mutator".
  std::string when{};
  /// Where the closure was allocated, with `track-allocations`; and where this was found.
  std::vector<std::string> allocation_backtrace{};
  std::vector<std::string> backtrace{};
  /// C, if the heap was made by thk_heap_create().
  Language language = Language::cpp;
};

/// A report for a person, ending with the likely cause.
std::string to_string(const Violation& violation);
/// One JSON object, on one line. Addresses and words are strings in hexadecimal.
std::string to_json(const Violation& violation);

/// Checks every closure, root and static now. Changes nothing, and stops after 100 violations.
/// Any thread may call it. It stops the others, and is a safe point if they may collect.
[[nodiscard]] std::vector<Violation> verify(Heap& heap);

/// Under `verify` or `protect`, violations are printed and the process aborts. A handler runs in
/// place of the printing. It may exit, or throw unless it was called for a fault; if it returns
/// from anything but warnings, the process aborts. It may inspect the heap, but not
/// otherwise use it.
void set_violation_handler(Heap& heap, std::function<void(std::span<const Violation>)> handler);

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop
