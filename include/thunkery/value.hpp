// The representation of values. No other file knows a width.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "thunkery/variant.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

/// A native address, as a number.
using Address = std::uintptr_t;
/// The unit of the heap: a value, a header or a length.
using Word = std::conditional_t<compact_words, std::uint32_t, Address>;
/// A signed integer that fills a word.
using Int = std::make_signed_t<Word>;

inline constexpr std::size_t word_size = sizeof(Word);

// With 64-bit words (32-bit words have one tag bit fewer):
//
//                default                     odd
//   pointer      address         | t t t     address       | t t 0
//   immediate    61-bit integer  | 1 1 1     63-bit integer    | 1
inline constexpr int tag_bits = std::countr_zero(word_size);
inline constexpr Word tag_mask = word_size - 1;
inline constexpr int tag_shift = odd_immediates ? 1 : 0;
inline constexpr int immediate_shift = odd_immediates ? 1 : tag_bits;
inline constexpr Word immediate_mask = (Word{1} << immediate_shift) - 1;

inline constexpr Int max_integer = std::numeric_limits<Int>::max() >> immediate_shift;
inline constexpr Int min_integer = std::numeric_limits<Int>::min() >> immediate_shift;

/// What a pointer says about its closure. Tags between the two named ones are exact.
enum class Tag : std::uint8_t {
  /// Not known to be evaluated. Any pointer may carry this tag.
  unknown = 0,
  /// Evaluated; read the info table for more.
  last = odd_immediates ? tag_mask >> 1U : tag_mask - 1,
};

/// The tag of the constructor at `index`, from 0, among the non-nullary ones of its type.
constexpr Tag constructor_tag(std::size_t index) {
  return index < static_cast<std::size_t>(Tag::last) ? static_cast<Tag>(index + 1) : Tag::last;
}

/// The tag of a function. An arity of 0 means that it is in the closure.
constexpr Tag arity_tag(std::size_t arity) {
  return arity == 0 ? Tag::last : constructor_tag(arity - 1);
}

/// A tag as it appears in the low bits of a pointer.
constexpr Word encode(Tag tag) { return static_cast<Word>(tag) << tag_shift; }

static_assert((encode(Tag::last) & immediate_mask) != immediate_mask);
static_assert(encode(Tag::last) <= tag_mask);

/// Views an address as a pointer.
template <class T>
T* pointer_to(Address address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// Views a pointer as an address.
template <class T>
Address address_of(T* pointer) {
  return reinterpret_cast<Address>(pointer);
}

class Closure;
template <class T>
class Ref;

/// One word: an immediate, or a tagged pointer to a closure. The default is the immediate 0.
/// A collection moves closures, so a pointer is stale after one unless it was in a root.
class Value {
 public:
  constexpr Value() = default;

  /// An immediate: a small integer, or a nullary constructor by number. Wraps around outside
  /// [min_integer, max_integer], as ML's integers do.
  static constexpr Value integer(Int n) {
    return from_bits(static_cast<Word>(n) << immediate_shift | immediate_mask);
  }
  static Value pointer(const Closure* closure, Tag tag) {
    return from_bits(static_cast<Word>(address_of(closure)) + encode(tag));
  }
  static constexpr Value from_bits(Word bits) {
    Value value;
    value.bits_ = bits;
    return value;
  }

  [[nodiscard]] constexpr Word bits() const { return bits_; }
  [[nodiscard]] constexpr bool is_immediate() const { return (~bits_ & immediate_mask) == 0; }
  [[nodiscard]] constexpr bool is_pointer() const { return !is_immediate(); }
  /// Whether this is an immediate or has a tag. If not, it may be a thunk.
  [[nodiscard]] constexpr bool is_evaluated() const { return (bits_ & tag_mask) != 0; }

  /// Requires an immediate.
  [[nodiscard]] constexpr Int as_integer() const {
    return static_cast<Int>(bits_) >> immediate_shift;
  }

  /// These three require a pointer.
  [[nodiscard]] constexpr Tag tag() const {
    return static_cast<Tag>((bits_ & tag_mask) >> tag_shift);
  }
  [[nodiscard]] constexpr Address address() const { return bits_ & ~tag_mask; }
  [[nodiscard]] Closure* closure() const { return pointer_to<Closure>(address()); }

  /// Whether this points to a `T`. Reads the header, so it is right for any value.
  template <class T>
  [[nodiscard]] bool is() const;

  /// Whether this is constructor `T`, given that it is a value of T's own type. Reads only the
  /// tag wherever the tag can tell.
  template <class T>
  [[nodiscard]] bool matches() const;

  /// Requires an immediate or a pointer to a `T`.
  template <class T>
  [[nodiscard]] Ref<T> as() const;

  /// Identity: the same immediate or the same closure, whatever the tags.
  friend constexpr bool operator==(Value a, Value b) {
    return a.bits_ == b.bits_ || (a.is_pointer() && b.is_pointer() && a.address() == b.address());
  }

 private:
  Word bits_ = immediate_mask;
};

static_assert(sizeof(Value) == word_size && std::is_trivially_copyable_v<Value>);

}  // namespace thunkery::inline THUNKERY_VARIANT
