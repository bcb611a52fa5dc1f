// A closure's size and slots, with the commonest sizes as compile-time constants.
#pragma once

#include <cstddef>
#include <cstdint>

#include "thunkery/closure.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

/// Tests each bit of the mask in turn. Unlike a search for bits, that lets the processor load the
/// fields before it has the table.
template <std::size_t Words>
struct SmallShape {
  static constexpr std::size_t words = Words;
  std::uint32_t pointer_mask;

  template <std::size_t Field = Words - 2, class Visit>
  [[gnu::always_inline]] void for_each_slot(const Closure& closure, Visit&& visit) const {
    if ((pointer_mask >> Field & 1U) != 0)
      visit(pointer_to<Value>(address_of(&closure))[1 + Field]);
    if constexpr (Field > 0) for_each_slot<Field - 1>(closure, visit);
  }
};

struct AnyShape {
  std::size_t words;

  template <class Visit>
  [[gnu::always_inline]] void for_each_slot(const Closure& closure, Visit&& visit) const {
    closure.for_each_slot(visit);
  }
};

constexpr bool has_small_shape(const InfoTable& table) {
  return table.payload_words >= 1 && table.payload_words <= 3;
}

/// Returns `body(shape)`. The body is compiled once for each shape.
template <class Body>
[[gnu::always_inline]] inline auto with_shape(const Closure& closure, Body body) {
  const InfoTable& table = *closure.info();
  if (table.payload_words == 2) [[likely]] {
    return body(SmallShape<3>{table.pointer_mask});
  }
  if (table.payload_words == 3) [[likely]] {
    return body(SmallShape<4>{table.pointer_mask});
  }
  if (table.payload_words == 1) return body(SmallShape<2>{table.pointer_mask});
  return body(AnyShape{closure.size_in_words()});
}

}  // namespace thunkery::inline THUNKERY_VARIANT
