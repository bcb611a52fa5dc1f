// Values. core/value.h draws their bits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "thunkery/core/value.h"
#include "thunkery/variant.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

/// A native address, as a number.
using Address = std::uintptr_t;
/// The unit of the heap: a value, a header or a length.
using Word = thk_word;
/// A signed integer that fills a word.
using Int = thk_int;

inline constexpr std::size_t word_size = sizeof(Word);

inline constexpr int tag_bits = THK_TAG_BITS;
inline constexpr Word tag_mask = THK_TAG_MASK;
inline constexpr int tag_shift = THK_TAG_SHIFT;
inline constexpr int immediate_shift = THK_IMMEDIATE_SHIFT;
inline constexpr Word immediate_mask = THK_IMMEDIATE_MASK;

inline constexpr Int max_integer = THK_MAX_INTEGER;
inline constexpr Int min_integer = THK_MIN_INTEGER;

/// What a pointer says about its closure. Tags between the two named ones are exact.
enum class Tag : std::uint8_t {
  /// Not known to be evaluated. Any pointer may carry this tag.
  unknown = 0,
  /// Evaluated; read the info table for more.
  last = THK_LAST_TAG,
};

/// The tag of the constructor at `index`, from 0, among the non-nullary ones of its type.
constexpr Tag constructor_tag(std::size_t index) {
  return static_cast<Tag>(THK_CONSTRUCTOR_TAG(index));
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
  // It is the same word as C's.
  constexpr Value(thk_value value) : bits_{value.bits} {}   // NOLINT(google-explicit-constructor)
  constexpr operator thk_value() const { return {bits_}; }  // NOLINT(google-explicit-constructor)

  /// An immediate: a small integer, or a nullary constructor by number. Wraps around outside
  /// [min_integer, max_integer], as ML's integers do.
  static constexpr Value integer(Int n) { return thk_integer(n); }
  static Value pointer(const Closure* closure, Tag tag) {
    return thk_pointer(address_of(closure), static_cast<unsigned>(tag));
  }
  static constexpr Value from_bits(Word bits) { return thk_from_bits(bits); }

  [[nodiscard]] constexpr Word bits() const { return bits_; }
  [[nodiscard]] constexpr bool is_immediate() const { return thk_is_immediate(*this); }
  [[nodiscard]] constexpr bool is_pointer() const { return !is_immediate(); }
  /// Whether this is an immediate or has a tag. If not, it may be a thunk.
  [[nodiscard]] constexpr bool is_evaluated() const { return thk_is_evaluated(*this); }

  /// Requires an immediate.
  [[nodiscard]] constexpr Int as_integer() const { return thk_as_integer(*this); }

  /// These three require a pointer.
  [[nodiscard]] constexpr Tag tag() const { return static_cast<Tag>(thk_tag(*this)); }
  [[nodiscard]] constexpr Address address() const { return thk_address(*this); }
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
  friend constexpr bool operator==(Value a, Value b) { return thk_same(a, b); }

 private:
  Word bits_ = immediate_mask;
};

namespace detail {
inline const thk_value* to_c(const Value& slot) {
  return reinterpret_cast<const thk_value*>(&slot);
}
inline thk_value* to_c(Value& slot) { return reinterpret_cast<thk_value*>(&slot); }
}  // namespace detail

static_assert(sizeof(Value) == word_size && std::is_trivially_copyable_v<Value>);

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop
