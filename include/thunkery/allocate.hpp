// Allocating closures that are declared as structs. Every function here keeps its own arguments
// alive, and throws HeapExhausted when there is no room.
#pragma once

#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>

#include "thunkery/constructor.hpp"
#include "thunkery/detail/claim.hpp"
#include "thunkery/detail/thunk_state.hpp"
#include "thunkery/errors.hpp"
#include "thunkery/safe_point.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

namespace detail {

template <class T>
inline constexpr std::size_t words_of = Closure::words_for(description<T>, 0);

template <class T>
inline constexpr std::size_t room_of = room_for(words_of<T>, description<T>.alignment);

template <class T>
concept FixedClosure = !HasLength<T> && T::kind != Kind::frame;

/// What allocating a `T` gives. A thunk has no Ref, since a collection replaces it by its value.
template <class T>
using Made = std::conditional_t<is_thunk(T::kind), Value, Ref<T>>;

/// The fields of a closure that is known to be a `T`, for the library to write.
template <class T>
T& payload_of(Address closure) {
  return *pointer_to<T>(closure + (1 + hidden_words<T>)*word_size);
}

/// Functions whose parameters are exactly T's fields, so that arguments convert as in any call.
template <class T, class = std::make_index_sequence<field_count<T>>>
struct Builder;

template <class T, std::size_t... Index>
struct Builder<T, std::index_sequence<Index...>> {
  [[gnu::always_inline]] static const Closure& write(Address room, FieldType<T, Index>... fields) {
    const Address start = align_within(room, words_of<T>, description<T>.alignment);
    const Closure* closure = Closure::create(start, info_of<T>());
    if constexpr (is_thunk(T::kind)) thunk_state(start) = unevaluated;
    if constexpr (sizeof...(Index) > 0) new (&payload_of<T>(start)) T{{}, fields...};
    return *closure;
  }

  template <class Point>
  [[gnu::always_inline]] static Made<T> make(const Point& point, Placement placement,
                                             FieldType<T, Index>... fields) {
    const Address room = claim(point, room_of<T>, placement, fields...);
    const Closure& closure = write(room, fields...);
    if (placement == Placement::pinned) remember_fields(closure);
    return Ref<T>::to(&closure);
  }
};

[[noreturn, gnu::cold]] void throw_past_reservation(bool fits);

}  // namespace detail

/// Allocates a `T` from its fields, in order.
template <detail::FixedClosure T>
[[gnu::always_inline]] inline detail::Made<T> make(Site auto&& site, auto&&... fields) {
  return detail::Builder<T>::make(detail::safe_point(site), Placement::movable, fields...);
}

/// Allocates a `T` that never moves.
template <detail::FixedClosure T>
[[gnu::always_inline]] inline Ref<T> make_pinned(Site auto&& site, auto&&... fields) {
  static_assert(!is_thunk(T::kind), "A collection replaces a thunk by its value.");
  return detail::Builder<T>::make(detail::safe_point(site), Placement::pinned, fields...);
}

/// Room for several closures, from one check. Making them is not a safe point, so none needs a
/// root. It lasts until the next allocation or collection.
class Reservation {
 public:
  /// For reserve(). It hands the room back and takes it a closure at a time, so none is left
  /// unfilled.
  [[gnu::always_inline]] Reservation(detail::Registers& registers, Address start, std::size_t bytes)
      : registers_{registers}, next_{start}, left_{bytes} {
    registers.hp = start;
  }
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;

  /// Throws std::length_error if the closure does not fit, and std::logic_error if it is too late.
  template <detail::FixedClosure T>
  [[gnu::always_inline]] detail::Made<T> make(auto&&... fields) {
    const bool fits = left_ >= detail::room_of<T>;
    if (!fits || registers_.hp != next_) detail::throw_past_reservation(fits);
    const Address room = std::exchange(next_, next_ + detail::room_of<T>);
    if (room % word_size != 0) __builtin_unreachable();
    left_ -= detail::room_of<T>;
    registers_.hp = next_;
    return Ref<T>::to(&detail::Builder<T>::write(room, fields...));
  }

 private:
  detail::Registers& registers_;
  Address next_;
  std::size_t left_;
};

/// Reserves room for one closure of each of `Types`.
template <detail::FixedClosure... Types>
[[gnu::always_inline]] inline Reservation reserve(Site auto&& site) {
  constexpr std::size_t bytes = (detail::room_of<Types> + ...);
  static_assert(bytes <= detail::max_small_size);
  const auto point = detail::safe_point(site);
  const Address start = detail::claim(point, bytes, Placement::movable);
  return Reservation{point.mutator.registers(), start, bytes};
}

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop
