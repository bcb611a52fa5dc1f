// The typed layer: a closure is declared as a struct, and its info table is derived from that.
#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <tuple>

#include "thunkery/closure.hpp"
#include "thunkery/detail/own_tables.hpp"
#include "thunkery/info_table.hpp"
#include "thunkery/value.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

/// The base of a constructor:
///
///   struct Cons : Constructor<> { Int head; Ref<Cons> tail; };
///   struct Red : Constructor<0, 2> { Value left; Int key; Value right; };
///
/// `Index` is its position among the non-nullary constructors of its type. `FamilySize`, their
/// number, is optional: it lets matches() trust the last tag when the whole family fits.
template <std::uint16_t Index = 0, std::size_t FamilySize = 0>
struct Constructor {
  static_assert(FamilySize == 0 || Index < FamilySize);
  static constexpr Kind kind = Kind::constructor;
  static constexpr std::uint16_t constructor_index = Index;
  static constexpr bool tag_is_exact =
      constructor_tag(Index) != Tag::last ||
      (FamilySize != 0 && FamilySize <= static_cast<std::size_t>(Tag::last));
};

namespace detail {

template <class T>
concept HasSharedTable = requires {
  T::shared_table();
};

/// From the table as this executable or library sees it.
template <class T>
Info local_info() {
  static_cast<void>(&detail::Registered<T>::at_start);
  if constexpr (compact_words) {
    return detail::Registered<T>::info;
  } else {
    return Info{static_cast<Word>(address_of(detail::table_end<T>()))};
  }
}

}  // namespace detail

/// The info pointer of a closure or frame type.
template <class T>
Info info_of() {
  if constexpr (detail::HasOwnTable<T>) {
    return detail::OwnTable<T>::info();
  } else if constexpr (detail::HasSharedTable<T>) {
    return T::shared_table();
  } else {
    return detail::local_info<T>();
  }
}

/// A value that is either an immediate, such as the empty list, or points to a `T`. A pointer
/// always carries T's tag, so reading a field is one load.
template <class T>
class Ref : public Value {
 public:
  /// Nullary constructor 0.
  constexpr Ref() = default;
  static constexpr Ref nullary(Int number) { return Ref{Value::integer(number)}; }
  /// Requires that `closure` is a `T`.
  static Ref to(const Closure* closure) {
    return Ref{Value::pointer(closure, detail::description<T>.tag)};
  }

  /// Whether this points to a `T`.
  constexpr explicit operator bool() const {
    // One bit tells this tag from an immediate.
    constexpr Word differing = immediate_mask & ~encode(detail::description<T>.tag);
    return (bits() & differing & -differing) == 0;
  }

  /// Fields are read-only here; store() writes them.
  const T* operator->() const {
    static_assert(!is_thunk(T::kind), "A thunk turns into its value, so hold it as a Value.");
    assert(is_pointer());
    return pointer_to<const T>(Address{bits()} - encode(detail::description<T>.tag) + word_size);
  }
  const T& operator*() const { return *operator->(); }

 private:
  friend class Value;
  constexpr explicit Ref(Value value) : Value{value} {}
};

/// Reads a field by position.
template <std::size_t Index, class T>
auto get(Ref<T> closure) {
  return std::get<Index>(detail::tie_fields(*closure));
}

template <class T>
bool Value::is() const {
  return is_pointer() && closure()->info() == info_of<T>();
}

template <class T>
bool Value::matches() const {
  const Word low_bits = bits_ & tag_mask;
  if (low_bits == encode(detail::description<T>.tag)) {
    return T::tag_is_exact || closure()->info() == info_of<T>();
  }
  return low_bits == encode(Tag::unknown) && closure()->info() == info_of<T>();
}

template <class T>
Ref<T> Value::as() const {
  assert(is_immediate() || is<T>());
  // The tag is right or absent. An immediate's low bits are all ones, unless they are odd.
  const bool keep_bits = odd_immediates && is_immediate();
  return Ref<T>{from_bits(keep_bits ? bits_ : bits_ | encode(detail::description<T>.tag))};
}

/// A mutable reference.
struct Cell : detail::OfKind<Kind::reference> {
  Value value;
};

/// A boxed double.
struct Double : Constructor<0, 1> {
  double value;
};

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop
