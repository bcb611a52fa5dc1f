// Lists of types, for naming families of operations.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <type_traits>

namespace ocamlrun {

template <class... Types>
struct List {};

// These are declared only for their types.

template <class... Left, class... Right>
List<Left..., Right...> operator+(List<Left...>, List<Right...>);

template <class... Lists>
using Join = decltype((List<>{} + ... + Lists{}));

template <template <class...> class Wrap, class... Types>
List<Wrap<Types>...> wrap_each(List<Types...>);

template <template <class...> class Wrap, class Types>
using Map = decltype(wrap_each<Wrap>(Types{}));

template <class Start, class... Ends>
List<Join<Start, Ends>...> extend(List<Ends...>);

template <class... Starts, class Ends>
Join<decltype(extend<Starts>(Ends{}))...> operator*(List<Starts...>, Ends);

/// Of lists of lists: every way to join one list from each.
template <class... Choices>
using Product = decltype((... * Choices{}));

// Choices for Product: among single types, and of just one list.
template <class... Types>
using Only = List<List<Types...>>;
template <class... Types>
using OneOf = List<List<Types>...>;

template <class T, class... Types>
constexpr std::size_t position_of(List<Types...> /*list*/) {
  static_assert((std::is_same_v<T, Types> || ...));
  constexpr std::array matches{std::is_same_v<T, Types>...};
  return static_cast<std::size_t>(std::find(matches.begin(), matches.end(), true) -
                                  matches.begin());
}

}  // namespace ocamlrun
