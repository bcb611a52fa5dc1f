// The order of OCaml's `compare`.
#pragma once

#include <cmath>
#include <compare>

namespace ocamlrun {

/// A NaN is equal to itself, and less than any other float.
inline std::partial_ordering order_totally(double x, double y) {
  if (!std::isunordered(x, y)) return x <=> y;
  if (!std::isnan(x)) return std::partial_ordering::greater;
  return std::isnan(y) ? std::partial_ordering::equivalent : std::partial_ordering::less;
}

inline int as_sign(std::partial_ordering order) {
  return static_cast<int>(std::is_gt(order)) - static_cast<int>(std::is_lt(order));
}

}  // namespace ocamlrun
