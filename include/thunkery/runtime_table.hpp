// Closures whose shape is known only at run time, as in an interpreter.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "thunkery/array.hpp"
#include "thunkery/closure.hpp"
#include "thunkery/store.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

struct PointersFirst {
  std::size_t values = 0;
  std::size_t raw_words = 0;
};
struct Bitmap {
  /// One entry for each payload word.
  std::vector<bool> holds_value;
};
/// Any number of values, with the length in the closure.
struct ValuesWithLength {};
/// Any number of bytes, with the length in the closure.
struct BytesWithLength {};

struct TableSpec {
  std::string_view name;
  std::variant<PointersFirst, Bitmap, ValuesWithLength, BytesWithLength> layout;
  /// The position among the non-nullary constructors of its type, from 0.
  std::size_t index = 0;
  /// For a fixed layout that holds doubles. Bytes are always aligned.
  Alignment alignment = Alignment::any;
  /// Pointers get Tag::last whatever the index, so that change_constructor() leaves them right.
  bool changeable = false;
};

/// Makes the table of a constructor. It is data, serves every heap and lasts as long as the
/// process. Equal specs give the same table. Throws std::invalid_argument past 65,534 payload words
/// or index 65,535.
Info make_table(const TableSpec& spec);

namespace detail {
[[noreturn, gnu::cold]] void throw_payload_in_heap();
void check_payload(Info info, std::size_t values, std::size_t raw_bytes);
void fill_payload(const Closure& closure, std::span<const Value> values,
                  std::span<const std::byte> raw);
}  // namespace detail

/// Allocates a closure of any layout. `values` fill the fields that hold values, in order, and
/// `raw` fills the others; std::invalid_argument says if they do not fit the layout exactly.
/// `values` are kept alive and updated in place. Neither span may lie in a heap.
[[gnu::always_inline]] inline Value make_closure(Site auto&& site, Info info,
                                                 std::span<Value> values,
                                                 std::span<const std::byte> raw = {},
                                                 Placement placement = Placement::movable) {
  const auto point = detail::safe_point(site);
  const InfoTable& table = *info;
  const bool values_only = raw.empty() && table.kind == Kind::constructor &&
                           (table.layout == Layout::values ||
                            (table.fits_mask() && table.payload_words == values.size() &&
                             table.pointer_mask == (std::uint64_t{1} << values.size()) - 1));
  if (!values_only) detail::check_payload(info, values.size(), raw.size());
  if (detail::is_in_a_heap(values.data()) || (!raw.empty() && detail::is_in_a_heap(raw.data()))) {
    detail::throw_payload_in_heap();
  }

  const Closure* closure = nullptr;
  if (table.has_length()) {
    closure =
        detail::claim_sequence(point, info, table, values.size() + raw.size(), placement, values);
  } else {
    const std::size_t words = Closure::words_for(table, 0);
    const Address room =
        detail::claim(point, detail::room_for(words, table.alignment), placement, values);
    closure = Closure::create(detail::align_within(room, words, table.alignment), info);
  }

  if (values_only) {
    Value* field = closure->fields();
    for (const Value value : values) *field++ = value;
  } else {
    detail::fill_payload(*closure, values, raw);
  }
  if (placement == Placement::pinned) detail::remember_fields(*closure);
  return Value::pointer(closure, table.tag);
}

/// The index of the constructor that `value` points to, from its tag where that can tell.
inline std::size_t constructor_index(Value value) { return thk_constructor_index(value); }

namespace detail {
[[noreturn, gnu::cold]] void throw_no_value_field(Value closure, std::size_t index);

inline const Value& value_field(Value closure, std::size_t index) {
  if (closure.is_immediate() || closure.closure()->info()->kind > Kind::function ||
      !closure.closure()->holds_value(index)) {
    throw_no_value_field(closure, index);
  }
  return closure.closure()->fields()[index];
}
}  // namespace detail

/// Reads field `index` of any closure. Throws std::out_of_range unless that field holds a value.
inline Value field(Value closure, std::size_t index) { return detail::value_field(closure, index); }

/// Writes field `index` of any closure, with the same check.
inline void store_field(Mutator& mutator, Value closure, std::size_t index, Value value) {
  // The field may be a Ref, which relies on the tag.
  if (!value.is_evaluated()) value = value.closure()->value();
  store_slot(mutator, closure, detail::value_field(closure, index), value);
}

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop
