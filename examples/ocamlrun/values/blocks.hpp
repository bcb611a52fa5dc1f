// OCaml's values as closures. An integer is an immediate. Anything else is a constructor of a
// run-time table, whose index is OCaml's tag:
//
//   a block of up to 65,534 fields   | header | field 0 | field 1 ...       a table for each size
//   a longer block                   | header | length | field 0 ...
//   a function                       | header | code | captured values ...
//   a string, or an array of floats  | header | length in bytes | bytes ...
//   a float, or a boxed integer      | header | number |
//
// Invariant [one-tag]: every table is changeable, so every pointer carries Tag::last. A field is
// then at a fixed distance from the pointer, and physical equality is equality of bits.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <thunkery/thunkery.hpp>

namespace ocamlrun {

using thunkery::Info;
using thunkery::Int;
using thunkery::Mutator;
using thunkery::Value;
using thunkery::Word;
using thunkery::word_size;

static_assert(thunkery::odd_immediates && word_size == sizeof(double));

/// A value that a collection keeps up to date, such as a slot of the interpreter's stack.
using Rooted = const Value&;

inline constexpr Value unit = Value::integer(0);
inline constexpr Value none = Value::integer(0);

constexpr Value boolean(bool truth) { return Value::integer(truth ? 1 : 0); }
constexpr Value integer(std::integral auto n) { return Value::integer(static_cast<Int>(n)); }
/// A negative integer becomes an index that is out of any bounds.
constexpr std::size_t as_index(Value n) { return static_cast<std::size_t>(n.as_integer()); }

/// Those between `plain` and `lazy` number the constructors of a variant.
enum class BlockTag : std::uint8_t {
  plain = 0,
  lazy = 246,
  function = 247,
  object = 248,
  forward = 250,  ///< a lazy value that has been forced
  abstract = 251,
  string = 252,
  real = 253,
  real_array = 254,
  custom = 255,
};

constexpr bool holds_values(BlockTag tag) { return tag <= BlockTag::abstract; }

/// The most fields that a block has without a length of its own.
inline constexpr std::size_t max_short_size = thunkery::InfoTable::variable_size - 1;
/// Sys.max_array_length.
inline constexpr std::size_t max_block_size = (std::size_t{1} << 54U) - 1;

/// Makes a table that keeps [one-tag].
Info make_table(std::string_view name, BlockTag tag, decltype(thunkery::TableSpec::layout) layout);

/// The table of the blocks of values with this tag and size.
Info block_table(BlockTag tag, std::size_t size);

/// The block of no fields with this tag, which must hold values. Each is one static.
Value atom(BlockTag tag);

// A parameter called `block` must be a pointer. References and spans into one last until the next
// safe point.

[[gnu::always_inline]] inline const thunkery::Closure& closure_of(Value block) {
  return *thunkery::pointer_to<thunkery::Closure>(block.bits() - encode(thunkery::Tag::last));
}

[[gnu::always_inline]] inline Value value_of(thunkery::Blank blank) {
  return Value::pointer(blank.closure, thunkery::Tag::last);
}

[[gnu::always_inline]] inline BlockTag tag_of(Value block) {
  return static_cast<BlockTag>(closure_of(block).info()->index);
}

/// Requires a short block, as is any that is not an array.
[[gnu::always_inline]] inline const Value& field_at(Value block, std::size_t index) {
  return thunkery::pointer_to<Value>(thunkery::address_of(&closure_of(block)))[1 + index];
}

/// Requires a block of values, short or long.
[[gnu::always_inline]] inline std::span<const Value> fields_of(Value block) {
  const thunkery::InfoTable& table = *closure_of(block).info();
  if (table.has_length()) [[unlikely]] {
    return {&field_at(block, 1), closure_of(block).length()};
  }
  return {&field_at(block, 0), table.payload_words};
}

/// Requires a block of values, short or long, that has this field.
[[gnu::always_inline]] inline void set_field(Mutator& mutator, Value block, std::size_t index,
                                             Value value) {
  store_slot(mutator, block, fields_of(block)[index], value);
}

/// Obj.size: the words that OCaml's own runtime would give the block.
[[gnu::always_inline]] inline std::size_t size_of(Value block) {
  const BlockTag tag = tag_of(block);
  if (holds_values(tag)) [[likely]] {
    return fields_of(block).size();
  }
  if (tag == BlockTag::real) return 1;
  if (tag == BlockTag::custom) return 2;
  return closure_of(block).length() / word_size + (tag == BlockTag::string ? 1 : 0);
}

inline bool has_tag(Value value, BlockTag tag) {
  return value.is_pointer() && tag_of(value) == tag;
}

/// What a lazy value has been forced to, or else the value itself. The walk is bounded because,
/// with recursive types, one can be forced to itself.
[[gnu::always_inline]] inline Value past_forwards(Value value) {
  for (int steps = 0; has_tag(value, BlockTag::forward) && steps < 1000; ++steps) {
    value = field_at(value, 0);
  }
  return value;
}

/// Objects and the constructors of exceptions are told apart by a number in this field.
inline constexpr std::size_t object_id_field = 1;

inline Int object_id(Value object) { return field_at(object, object_id_field).as_integer(); }

/// Gives `unit` if none has this hash. An object's first field is its methods, sorted by hash:
///
///   | count of public ones | unused | method | its label's hash | ... | the private methods
inline Value find_public_method(Value object, Value hash) {
  const std::span<const Value> table = fields_of(field_at(object, 0));
  const Value* first = &table[2];
  for (std::size_t count = as_index(table[0]); count > 1; count -= count / 2) {
    const Value* middle = first + 2 * (count / 2);
    if (middle[1].as_integer() <= hash.as_integer()) first = middle;
  }
  return table[0] != integer(0) && first[1] == hash ? first[0] : unit;
}

/// The header that OCaml's own runtime would give a block, which hashes and marshalled data show.
constexpr std::uint64_t ocaml_header(BlockTag tag, std::size_t size) {
  return size << 10U | static_cast<std::uint64_t>(tag);
}

/// A block whose fields are all `element`.
Value make_filled_block(Mutator& mutator, BlockTag tag, std::size_t size, Value element = unit);

/// A block of these fields, which it keeps alive.
Value make_block(Mutator& mutator, BlockTag tag, std::same_as<Value> auto... fields) {
  constexpr std::size_t size = sizeof...(fields);
  const thunkery::Blank blank =
      make_blank(keeping(mutator, fields...), block_table(tag, size), size);
  Value* next = blank.fields;
  ((*next++ = fields), ...);
  return value_of(blank);
}

inline Value make_some(Mutator& mutator, Value content) {
  return make_block(mutator, BlockTag::plain, content);
}

/// Between two blocks of values, which may be the same.
void copy_fields(Mutator& mutator, Value from, std::size_t from_start, Value to,
                 std::size_t to_start, std::size_t count);

/// A copy of any block, with the same fields or bytes.
Value duplicate(Mutator& mutator, Value block);

}  // namespace ocamlrun
