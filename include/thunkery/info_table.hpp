// Info tables: what the header of a closure or a frame points to.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "thunkery/core/table.h"
#include "thunkery/value.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

class Mutator;
struct Step;

/// Entry code: takes the mutator and a value, and returns what to run next.
using Code = Step(Mutator&, Value);

/// The most arguments that a function takes, or that one call passes.
inline constexpr std::size_t max_arguments = THK_MAX_ARGUMENTS;

/// What the trampoline runs next. It travels in two registers.
struct Step {
  Code* code;
  Value value;
};

namespace detail {
// The two languages' entry code is called alike. A cast by way of this type says that it is meant.
using AnyFunction = void();
inline Code* from_c(thk_code* code) {
  return reinterpret_cast<Code*>(reinterpret_cast<AnyFunction*>(code));
}
inline thk_code* to_c(Code* code) {
  return reinterpret_cast<thk_code*>(reinterpret_cast<AnyFunction*>(code));
}
[[gnu::always_inline]] inline Step from_c(thk_step step) { return {from_c(step.code), step.value}; }
[[gnu::always_inline]] inline thk_step to_c(Step step) { return {to_c(step.code), step.value}; }
}  // namespace detail

/// The order matters: the collector has more to do than copy for the kinds from `function` on.
enum class Kind : std::uint8_t {
  constructor = THK_KIND_CONSTRUCTOR,
  reference = THK_KIND_REFERENCE,  ///< a mutable cell
  array = THK_KIND_ARRAY,          ///< of values or of raw data
  opaque = THK_KIND_OPAQUE,        ///< the library's own, such as a partial application
  function = THK_KIND_FUNCTION,
  thunk = THK_KIND_THUNK,
  selector = THK_KIND_SELECTOR,    ///< a thunk that the collector can evaluate
  reentrant = THK_KIND_REENTRANT,  ///< a thunk that is never updated: a CAF, or one that raises
  ephemeron = THK_KIND_EPHEMERON,
  stack = THK_KIND_STACK,
  frame = THK_KIND_FRAME,    ///< lives on a stack
  filler = THK_KIND_FILLER,  ///< one word of padding; nothing points to it
};

/// Whether a value may point to something of this kind.
constexpr bool is_closure(Kind kind) { return kind < Kind::frame; }
/// Whether a closure of this kind is code that has yet to run.
constexpr bool has_code(Kind kind) { return kind >= Kind::function && kind <= Kind::reentrant; }
/// Whether it starts with a state word: see core/machine.h.
constexpr bool is_thunk(Kind kind) { return kind >= Kind::thunk && kind <= Kind::reentrant; }

enum class Layout : std::uint8_t {
  pointers_first = THK_LAYOUT_POINTERS_FIRST,  ///< header, values, raw words
  bitmap = THK_LAYOUT_BITMAP,                  ///< header, values and raw words in any order
  values = THK_LAYOUT_VALUES,                  ///< header, length, that many values
  bytes = THK_LAYOUT_BYTES,                    ///< header, length, that many bytes
};

/// Where a closure must start so that its doubles are aligned. It matters with 32-bit words only.
enum class Alignment : std::uint8_t {
  any = THK_ALIGN_ANY,
  even = THK_ALIGN_EVEN,  ///< the header is at a multiple of 8
  odd = THK_ALIGN_ODD,    ///< the word after the header is
};

/// The rarely read part of a table.
struct InfoDetails {
  const char* name = nullptr;
  /// For a `bitmap` layout longer than the table's mask: bit i % 32 of element i / 32.
  const std::uint32_t* bitmap = nullptr;
  /// For a `pointers_first` layout.
  std::uint32_t pointer_count = 0;
  /// Bit i is set if code relies on a pointer in field i having its tag, as it does for a Ref.
  std::uint32_t tagged_mask = 0;
};

/// A table ends at the address that a header holds:
///
///   next to code:   | InfoTable | entry code ...
///   as data:        | InfoTable |
///                               ^ header
struct InfoTable {
  /// How many payload words `pointer_mask` describes.
  static constexpr std::size_t mask_words = 32;
  /// The `payload_words` of a layout that keeps its length in the closure.
  static constexpr std::uint16_t variable_size = THK_VARIABLE_SIZE;

#if !THK_TABLES_NEXT_TO_CODE
  Code* entry = nullptr;
#endif
  /// From this table to its details. Relative, so that a table among code needs no relocation.
  std::int32_t details_offset = 0;
  /// Bit i is set if payload word i holds a value. Both fixed layouts fill it in.
  std::uint32_t pointer_mask = 0;
  std::uint16_t payload_words = 0;
  /// A constructor's position among the non-nullary constructors of its type, from 0; or a
  /// function's arity.
  std::uint16_t index = 0;
  Kind kind = Kind::constructor;
  Layout layout = Layout::pointers_first;
  Alignment alignment = Alignment::any;
  /// The tag of a pointer to a closure with this table.
  Tag tag = Tag::unknown;

  [[nodiscard]] const InfoDetails& details() const {
    return *pointer_to<const InfoDetails>(address_of(this) + static_cast<Address>(details_offset));
  }
  [[nodiscard]] std::string_view name() const { return details().name; }
  [[nodiscard]] constexpr bool has_length() const { return payload_words == variable_size; }
  /// Whether the size is fixed and `pointer_mask` describes every word.
  [[nodiscard]] constexpr bool fits_mask() const { return payload_words <= mask_words; }

  friend bool operator==(const InfoTable&, const InfoTable&) = default;
};

/// An info pointer: the header word of a closure or a frame.
class Info {
 public:
  constexpr explicit Info(Word header) : header_{header} {}
  constexpr Info(thk_info info) : header_{info.header} {}    // NOLINT(google-explicit-constructor)
  constexpr operator thk_info() const { return {header_}; }  // NOLINT(google-explicit-constructor)

  [[nodiscard]] constexpr Word header() const { return header_; }
  const InfoTable& operator*() const { return *operator->(); }
  const InfoTable* operator->() const {
    return reinterpret_cast<const InfoTable*>(thk_table(*this));
  }

  /// Requires a table declared with THUNKERY_ENTRY.
  [[nodiscard]] Code* entry() const { return detail::from_c(thk_entry(*this)); }

  friend bool operator==(Info, Info) = default;

 private:
  Word header_;
};

/// Checks and registers a table that a compiler emitted, given the address at which it ends.
/// Use the result as the header: compact words register a copy. Throws std::invalid_argument.
Info register_table(const void* end);

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop
